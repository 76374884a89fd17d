import type { Site } from "../base/diagnostic.js";
import { encloses, lastIndexUpTo, type Range } from "../base/source.js";
import type { Sql } from "../base/sql.js";
import type { TableName } from "../base/table-name.js";
import { tokenizeJavaScript } from "../dataform/sqlx/javascript.js";
import type { Listener, Meaning, Scope } from "../googlesql/analysis/index.js";
import { fold, type Entry, type Output, type RangeVariable } from "../googlesql/analysis/names.js";
import { definitionsIn, type Definition } from "../googlesql/lineage/definitions.js";
import { Lineage, type ColumnSource } from "../googlesql/lineage/index.js";
import type * as syntax from "../googlesql/syntax/tree/index.js";
import type { Column, Expression } from "../googlesql/typed/expression.js";
import { descendantsOf } from "../googlesql/typed/rewrite.js";
import type { Action } from "../model/action.js";
import type { Snapshot } from "./snapshot.js";

/** A name in an action's SQL. */
export interface Occurrence {
  /** In the script. */
  readonly range: Range;
  readonly site: Site;
  /** False if it is not written at `site`, where a `${}` or a config key computed it. */
  readonly verbatim: boolean;
  readonly meaning: Meaning;
  readonly scriptIndex: ScriptIndex;
}

/** Where a column got its name: in a stored table, or in the SQL. `path` leads on to a nested field. */
export type ColumnOrigin =
  | { readonly kind: "stored"; readonly table: TableName; readonly path: readonly string[] }
  | { readonly kind: "written"; readonly site: Site; readonly path: readonly string[] };

/** A `*` whose columns are all known, and the tables in its FROM. */
export interface Star {
  readonly node: syntax.StarItem;
  readonly entries: readonly Entry[];
  readonly variables: readonly RangeVariable[];
}

interface AnalysedQuery {
  readonly range: Range;
  readonly output: Output;
}

const keyOf = ({ start, end }: Range): string => `${start}-${end}`;
/** Where a range of a hole's value is written, if it was copied from a string or a template in the hole. */
function findInLiterals({ file, range: hole }: Site, value: string, wanted: Range): Range | undefined {
  if (!file.text.startsWith("${", hole.start)) return undefined;
  const matches = tokenizeJavaScript(file.text, hole).flatMap(({ kind, text, start }) => {
    const literal = kind === "string" || kind === "template" ? text.slice(1, text.endsWith("${") ? -2 : -1) : "";
    const at = value.lastIndexOf(literal, wanted.start);
    return at >= 0 && wanted.end <= at + literal.length ? [{ shift: start + 1 - at, length: literal.length }] : [];
  });
  const [longest] = matches.sort((a, b) => b.length - a.length);
  return longest && { start: wanted.start + longest.shift, end: wanted.end + longest.shift };
}

/** What the analyser tells of one script of an action. */
export class ScriptIndex implements Listener {
  readonly occurrences: Occurrence[] = [];
  /** Each WITH query, from its name to its closing bracket. */
  readonly namedQueries: { readonly name: string; readonly site?: Site }[] = [];
  readonly stars: Star[] = [];
  /** Each after those inside it. */
  private readonly queries: AnalysedQuery[] = [];
  /** The range of each alias, by that of its value. */
  private readonly aliases = new Map<string, Range>();
  private readonly definitions = new Map<AnalysedQuery, ReadonlyMap<number, Definition>>();

  constructor(
    readonly action: Action,
    readonly script: Sql,
  ) {}

  name(range: Range, meaning: Meaning): void {
    const found = this.locate(range);
    if (found) this.occurrences.push({ ...found, range, meaning, scriptIndex: this });
  }

  alias({ range }: { range: Range }, value: Expression): void {
    this.aliases.set(keyOf(value.range), range);
    this.name(range, { kind: "value", value, definition: value.range });
  }

  star(node: syntax.StarItem, entries: readonly Entry[], { layer }: Scope): void {
    this.stars.push({ node, entries, variables: layer.names.variables });
  }

  query(node: syntax.Query, output: Output): void {
    for (const { name, query, range } of node.with?.queries ?? []) {
      const columns = this.queries.findLast((heard) => heard.range === query.range)?.output.relation.columns ?? [];
      this.name(name.range, { kind: "namedQuery", columns, definition: name.range });
      const [first, last] = [name.range, { start: range.end - 1, end: range.end }].map(
        (edge) => this.locate(edge)?.site,
      );
      const end = Math.max(first?.range.end ?? 0, last?.range.end ?? 0);
      this.namedQueries.push({
        name: name.name,
        site: first && { ...first, range: { start: first.range.start, end } },
      });
    }
    this.queries.push({ range: node.range, output });
  }

  /** Undefined for text that we wrote around the user's. */
  locate({ start, end }: Range): Pick<Occurrence, "site" | "verbatim"> | undefined {
    const { origins } = this.script;
    const index = lastIndexUpTo(origins, start, ({ offset }) => offset);
    const piece = origins[index];
    if (!piece || "place" in piece || start < piece.offset) return undefined;
    const { file, range, verbatim } = piece;
    if (!verbatim) {
      const value = this.script.text.slice(piece.offset, origins[index + 1]?.offset);
      const copied = findInLiterals({ file, range }, value, { start: start - piece.offset, end: end - piece.offset });
      return { site: { file, range: copied ?? range }, verbatim: copied !== undefined };
    }
    const shift = range.start - piece.offset;
    const moved = { start: start + shift, end: Math.min(end + shift, range.end) };
    return moved.start < range.end ? { site: { file, range: moved }, verbatim } : undefined;
  }

  /** The origin of the column that an occurrence means. */
  originOf({ range, meaning }: Occurrence): ColumnOrigin | undefined {
    if (meaning.kind !== "value") return undefined;
    // In `a AS b` the occurrence of a has the very range of the value that b names.
    const isAlias = meaning.definition && this.aliases.has(keyOf(meaning.definition));
    return this.trace(meaning.value, range, !isAlias);
  }

  sourcesOf({ range, meaning }: Occurrence): ColumnSource[] {
    const query = this.outermostAround(range);
    return query && meaning.kind === "value" ? new Lineage(query.output.relation).sourcesOf(meaning.value) : [];
  }

  /** The columns of the stored table that an occurrence reads. */
  columnsAt({ range }: Occurrence): readonly Column[] {
    const query = this.outermostAround(range);
    const { relations } = descendantsOf({ relations: query ? [query.output.relation] : [] });
    return (
      relations.find((relation) => relation.kind === "table" && keyOf(relation.range) === keyOf(range))?.columns ?? []
    );
  }

  /** A column of the action's own table: the item of the select list that gives it, and its origin. */
  outputColumn(name: string): { site?: Site; origin?: ColumnOrigin } | undefined {
    const query = this.ownQuery();
    const columns = query?.output.relation.columns ?? [];
    const index = columns.findIndex((column) => fold(column.name) === fold(name));
    const column = columns[index];
    if (!query || !column) return undefined;
    const origin = this.trace(column, query.range, false);
    const item = query.output.written?.[index]?.range;
    const site = item && this.locate(this.aliases.get(keyOf(item)) ?? item)?.site;
    return { site: site ?? (origin?.kind === "written" ? origin.site : undefined), origin };
  }

  private ownQuery(): AnalysedQuery | undefined {
    const { action, script } = this;
    const text = "body" in action ? action.body.query.text : script.text;
    const start = script.text.indexOf(text);
    return start < 0
      ? undefined
      : this.queries.findLast(({ range }) => encloses({ start, end: start + text.length }, range));
  }

  /** Columns are numbered anew in each statement. */
  private outermostAround(range: Range): AnalysedQuery | undefined {
    return this.queries.findLast((query) => encloses(query.range, range));
  }

  private definitionsAround(range: Range): ReadonlyMap<number, Definition> | undefined {
    const query = this.outermostAround(range);
    if (query && !this.definitions.has(query)) this.definitions.set(query, definitionsIn(query.output.relation));
    return query && this.definitions.get(query);
  }

  /** Follows a value back through every query that merely passes it on. */
  private trace(start: Column | Expression, within: Range, skipsOwnAlias: boolean): ColumnOrigin | undefined {
    const definitions = this.definitionsAround(within);
    const path: string[] = [];
    const written = (range: Range): ColumnOrigin | undefined => {
      const site = this.locate(range)?.site;
      return site && { kind: "written", site, path };
    };
    const seen = new Set<Column | Expression>();
    for (let step: Column | Expression | undefined = start; step && !seen.has(step);) {
      seen.add(step);
      if (!("kind" in step)) {
        const definition: Definition | undefined = definitions?.get(step.id);
        if (definition?.kind === "stored")
          return { kind: "stored", table: definition.table, path: [step.name, ...path] };
        step = definition?.inputs[0];
        continue;
      }
      const alias = skipsOwnAlias && step === start ? undefined : this.aliases.get(keyOf(step.range));
      if (alias) return written(alias);
      if (step.kind === "column") step = step.column;
      else if (step.kind === "cast") step = step.operand;
      else if (step.kind !== "field") return written(step.range);
      else {
        const { type }: Expression = step.struct;
        path.unshift((type.kind === "STRUCT" && type.fields[step.index]?.name) || "");
        step = step.struct;
      }
    }
    return undefined;
  }
}

/** One for each script that is checked; an incremental table has two. */
export function indexesOf(snapshot: Snapshot, actions: readonly Action[], { infers = false } = {}): ScriptIndex[] {
  const indexes: ScriptIndex[] = [];
  for (const action of actions) {
    snapshot.listen(
      action,
      (script) => {
        indexes.push(new ScriptIndex(action, script));
        return indexes.at(-1);
      },
      { infers },
    );
  }
  return indexes;
}
