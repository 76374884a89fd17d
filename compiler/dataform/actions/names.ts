import { getOrAdd } from "../../base/maps.js";
import { quoteTable, type TableName } from "../../base/table-name.js";
import { didYouMean, type Problem } from "../../base/validate.js";
import { applyNaming } from "../../model/naming.js";
import { NameIndex, spell, type Reference } from "../config/reference.js";
import type { Builder, Session } from "./builder.js";

/** Looking for a near name reads every name, so a project full of errors gets only so many suggestions. */
const MAX_SUGGESTIONS = 100;
const MAX_LISTED = 10;

/** Stands in the SQL for the dataset of a ref that names no action. */
export const MISSING_DATASET = "unresolved";

/** Hears why a name could not be resolved. */
export type Complain = (problem: Problem) => void;

interface FinalName {
  readonly target: TableName;
  readonly quoted: string;
}

/** Finds actions by the names that project code gives them, once all of them are defined. */
export class Names {
  private readonly actions = new NameIndex<Builder>();
  private readonly finalNames = new Map<Builder, FinalName>();
  private readonly tests = new NameIndex<Builder>();

  constructor(
    private readonly session: Session,
    private readonly builders: readonly Builder[],
    /** What files that failed to load would have defined. A ref to one of those is no second error. */
    private readonly lost: ReadonlySet<string>,
  ) {
    for (const builder of builders)
      (builder.kind === "test" ? this.tests : this.actions).add(builder.proto.target, builder);
  }

  findAll(reference: Reference): Builder[] {
    const found = this.actions.find(reference);
    return found.length > 0 ? found : this.tests.find(reference);
  }

  find(reference: Reference, complain: Complain): Builder | undefined {
    const found = this.findAll(reference);
    if (found.length === 1) return found[0];
    if (found.length === 0) {
      if (!this.lost.has(reference.name)) complain(this.unknown(reference));
      return undefined;
    }
    const names = [...new Set(found.map(({ proto }) => spell(proto.target)))];
    // Copies of one name are reported as that.
    if (names.length === 1) return found[0];
    complain({
      code: "ambiguous-ref",
      message: `"${spell(reference)}" could mean ${names.slice(0, MAX_LISTED).join(" or ")}.`,
      hint: `Give more of the name, as in ref("${found[0]?.proto.target.schema}", "${reference.name}").`,
    });
    return undefined;
  }

  /** The name as SQL, or "" after a complaint. */
  quote(builder: Builder | undefined, complain: Complain): string {
    if (!builder) return "";
    if (builder.kind === "operations" && !builder.options.hasOutput) {
      complain({
        code: "ref-without-output",
        message: `"${builder.proto.target.name}" is an operation that does not say it creates a table.`,
        hint: "Give it hasOutput: true or, if it is only a query, a type. To merely wait for it, list it in dependencies.",
      });
      return "";
    }
    return this.nameOf(builder).quoted;
  }

  /** Stands for what was not found. The project has an error already, and the SQL around the name should not add one. */
  quoteMissing({ database, schema, name }: Reference): string {
    return quoteTable(tableNameOf({ database, schema: schema || MISSING_DATASET, name }));
  }

  /** With suffixes and prefix applied, except to a declaration. */
  targetOf(builder: Builder): TableName {
    return this.nameOf(builder).target;
  }

  private nameOf(builder: Builder): FinalName {
    return getOrAdd(this.finalNames, builder, () => {
      const { kind, proto } = builder;
      const target = kind === "declaration" ? tableNameOf(proto.target) : this.renamed(proto.target);
      return { target, quoted: quoteTable(target) };
    });
  }

  /** With suffixes and prefix applied. */
  renamed(target: Reference): TableName {
    return applyNaming(tableNameOf(target), this.session.projectConfig);
  }

  private unknown(reference: Reference): Problem {
    const hint = this.session.problems.count < MAX_SUGGESTIONS ? this.suggest(reference) : undefined;
    return { code: "unknown-ref", message: `There is no action named "${spell(reference)}".`, hint };
  }

  private suggest({ name }: Reference): string {
    const [namesake] = this.actions.find({ name });
    if (namesake) return `Did you mean "${spell(namesake.proto.target)}"?`;
    if (name.includes(".")) return `Give each part on its own: ref("${name.split(".").join('", "')}").`;
    const names = this.builders.map(({ proto }) => proto.target.name);
    return didYouMean(name, names) ?? 'If the table is made elsewhere, declare it with type: "declaration".';
  }
}

export function tableNameOf({ database, schema = "", name }: Reference): TableName {
  return database ? { project: database, dataset: schema, name } : { dataset: schema, name };
}
