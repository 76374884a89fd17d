// The script behind a preview. It reads stored tables as they are, and computes each one that is missing in a step of
// its own, which leaves a temporary table. A missing view is written in where it is read, so that filters reach through
// it. Every statement goes through `prepare`, so nothing that the script does outlasts it.

import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { editSql, excerpt, joinSql, placeInSql, type Edit, type Sql } from "../../base/sql.js";
import { suggest } from "../../base/suggest.js";
import { quoteTable, shortName, withDefaultProject, type TableName } from "../../base/table-name.js";
import { nameEdit } from "../../environment/index.js";
import { outOfScopeWrites } from "../../environment/write-scope.js";
import { SESSION_DATASET } from "../../googlesql/statements/names.js";
import { effectsOf } from "../../googlesql/statements/script-effects.js";
import { parseScript, requireTree, tokenize } from "../../googlesql/syntax/index.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";
import { fromConfig, scriptOf } from "../../lower/script.js";
import { isRoutine, type Action } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import type { ScriptResult, Warehouse } from "../../warehouse/warehouse.js";

/** What is written in the place of an action's name: another name, or a query in brackets. */
export type StandIn = Sql | string;

/** Adds the steps that compute a missing action. Gives nothing if its name is to be left to the engine. */
export type Compute = (action: Action, script: PreviewScript) => Promise<StandIn | undefined>;

export interface PreviewContext {
  readonly graph: Graph;
  readonly warehouse: Warehouse;
  readonly projectFolder: string;
  /** What `dataset.table` means. */
  readonly defaultProject?: string;
}

export class PreviewScript {
  /** In run order. */
  readonly computed: Action[] = [];
  /** Those that cannot run here, and are read from their fixtures. */
  readonly substituted: Action[] = [];
  /** Some of what it reads is marked as sample data. */
  readsSample = false;
  private readonly leftOut = new Map<string, Diagnostic>();
  private readonly steps: Sql[] = [];
  private readonly standIns = new Map<Action, StandIn | undefined>();
  private names = 0;

  constructor(
    readonly context: PreviewContext,
    private readonly compute: Compute,
  ) {}

  /** One for each pre-operation that was not run. */
  get notes(): Diagnostic[] {
    return [...this.leftOut.values()];
  }

  newName(): string {
    return `sqlxc_shown_${++this.names}`;
  }

  /** From now on, the action's name means this temporary table. */
  substitute(action: Action, name: string): string {
    const quoted = quoteTable({ dataset: SESSION_DATASET, name });
    this.standIns.set(action, quoted);
    return quoted;
  }

  /** The statements as they can run in the script, with a note for each that is left out, unless it `isQuiet`. */
  async prepare(statements: readonly Sql[], { isQuiet = false } = {}): Promise<Sql[]> {
    const script = await this.redirect(scriptOf(statements));
    const prepared: Sql[] = [];
    for (const node of requireTree(parseScript(script))) {
      const reason = harmIn(node);
      const place = placeInSql(script, node.range);
      if (reason && !isQuiet) {
        const message = `This statement was left out, as ${reason}.`;
        this.leftOut.set(JSON.stringify(place), { code: "notice", severity: "note", message, place });
      }
      // A transaction's other end may be among what is left out.
      if (!reason && node.kind !== "transaction") prepared.push(replacing(excerpt(script, node.range), node));
    }
    return prepared;
  }

  /** Adds prepared statements. Their variables are their own. */
  addStep(action: Action, statements: readonly Sql[]): void {
    this.steps.push(scoped(action, statements));
  }

  /** Runs the steps so far, and then these prepared statements. Gives the rows of the last. */
  run(action: Action, statements: readonly Sql[]): Promise<ScriptResult> {
    const own = this.steps.length > 0 ? [scoped(action, statements)] : statements;
    return this.context.warehouse.execute(scriptOf([...this.steps, ...own]));
  }

  /** Points each name in the SQL at what stands in for it, which is computed first if need be. */
  async redirect(sql: Sql): Promise<Sql> {
    const { graph, defaultProject } = this.context;
    const { mentions, routines } = effectsOf(sql);
    const tokens = tokenize(sql.text);
    const edits: Edit<StandIn>[] = [];
    for (const mention of [...mentions, ...routines]) {
      const action = graph.find(withDefaultProject(mention.table, defaultProject));
      // Only a stored table has a past.
      if (!action || mention.isInThePast) continue;
      const standIn = mention.use === "read" ? await this.standInFor(action) : this.standIns.get(action);
      if (standIn === undefined || (mention.use !== "read" && typeof standIn !== "string")) continue;
      const { range, text: alias } = nameEdit(mention, tokens, "");
      edits.push({ range, text: joinSql([standIn, alias]) });
    }
    return editSql(sql, edits);
  }

  private async standInFor(action: Action): Promise<StandIn | undefined> {
    if (this.standIns.has(action)) return this.standIns.get(action);
    // An action that names itself, or that a cycle of written names leads back to, finds what is stored.
    this.standIns.set(action, undefined);
    if (action.disabled || action.kind === "declaration" || (await this.isStored(action))) return undefined;
    const standIn = await this.compute(action, this);
    if (standIn !== undefined) this.computed.push(action);
    this.standIns.set(action, standIn);
    return standIn;
  }

  /** Keeps the action's own name from being computed while its own SQL is. */
  enter(action: Action): void {
    this.standIns.set(action, undefined);
  }

  private async isStored(action: Action): Promise<boolean> {
    const { warehouse } = this.context;
    if (isRoutine(action)) return (await warehouse.describeRoutine(action.target, action.routine)) !== undefined;
    const stored = await warehouse.describe(action.target);
    this.readsSample ||= stored?.provenance?.sample === true;
    return stored !== undefined;
  }
}

/** Why the statement might change something that lasts, as a clause. */
const harmIn = (node: Statement): string | undefined => outOfScopeWrites(effectsOf([node]), () => false)[0]?.reason;

/** Temporary tables and functions last to the end of the script, and two actions may well use one name. */
function replacing(statement: Sql, node: Statement): Sql {
  if ((node.kind !== "createTable" && node.kind !== "createFunction") || !node.temporary) return statement;
  if (node.ifExists === "replace") return statement;
  const tokens = tokenize(statement.text).filter(({ start }) => start < node.name.range.start - node.range.start);
  const edits = tokens.flatMap((range): Edit[] => {
    if (range.key === "CREATE") return [{ range, text: "CREATE OR REPLACE" }];
    return ["IF", "NOT", "EXISTS"].includes(range.key) ? [{ range, text: "" }] : [];
  });
  return editSql(statement, edits);
}

function scoped(action: Action, statements: readonly Sql[]): Sql {
  const script = scriptOf(statements);
  const declares = statements.some(({ text }) => tokenize(text)[0]?.key === "DECLARE");
  return declares ? joinSql([fromConfig(action, "BEGIN\n"), script, "END"]) : script;
}

export function cannotCompute(table: TableName, reason: string): UserError {
  return new UserError({
    code: "not-built",
    message: `${shortName(table)} is not built yet, and ${reason}.`,
    hint: `Build it with ${suggest("run", "--actions", table.name, "--include-deps")}.`,
  });
}
