// Analyses a script with some edits, and notes what each name means in terms that hold with any other edits too.

import { getOrAdd } from "../../base/maps.js";
import { lastIndexUpTo, type Range } from "../../base/source.js";
import { editSql, type Edit, type Sql } from "../../base/sql.js";
import { formatType } from "../../base/types.js";
import type { Catalog, Listener } from "../../googlesql/analysis/index.js";
import { fold, FROM_ANYWHERE } from "../../googlesql/analysis/names.js";
import { isNullLiteral } from "../../googlesql/functions/definition.js";
import { analyseScript, type ScriptAnalysis } from "../../googlesql/statements/script.js";
import type { Relation } from "../../googlesql/typed/relation.js";
import { descendantsOf } from "../../googlesql/typed/rewrite.js";

/** What a name means, by the offset in the unedited script at which that was brought into scope. */
export interface Binding {
  readonly definition: string;
  /** For the alias of a plain column: that column, which may be named in its place. */
  readonly column?: string;
  readonly isAssumed?: boolean;
}

export interface Observation {
  readonly analysis: ScriptAnalysis;
  /** By the offset of each name in the unedited script, in the order of analysis. */
  readonly bindings: ReadonlyMap<number, readonly Binding[]>;
  /** The names of columns where they go into a value, or out of sight. */
  readonly rowShapes: ReadonlyMap<number, string>;
  /** For each set operation, which of its columns each input lacks. Undefined if that is not known. */
  readonly unions: ReadonlyMap<number, string | undefined>;
}

/** Gives the offset that a place in the edited text had before. */
function offsetsBefore(edits: readonly Edit[]): (offset: number) => number {
  let growth = 0;
  const shifts = [{ from: 0, growth }];
  for (const { range, text } of edits.toSorted((a, b) => a.range.start - b.range.start)) {
    growth += text.length - (range.end - range.start);
    shifts.push({ from: range.end + growth, growth });
  }
  return (offset) => offset - (shifts[lastIndexUpTo(shifts, offset, ({ from }) => from)]?.growth ?? 0);
}

export function observe(original: Sql, edits: readonly Edit[], catalog: Catalog): Observation {
  const sql = edits.length > 0 ? editSql(original, edits) : original;
  const back = offsetsBefore(edits);
  const bindings = new Map<number, Binding[]>();
  const rowShapes = new Map<number, string>();
  const unions = new Map<number, string | undefined>();
  const lastParts = new Map<string, Range>();
  const keyOf = ({ start, end }: Range): string => `${start}-${end}`;
  const bind = ({ start }: Range, binding: Binding): unknown => getOrAdd(bindings, back(start), () => []).push(binding);
  const namesOf = (columns: readonly { name: string }[]): string => fold(columns.map(({ name }) => name).join());

  const listener: Listener = {
    expression(node) {
      const last = node.kind === "name" && node.parts.at(-1);
      if (last) lastParts.set(keyOf(node.range), last.range);
    },
    name(range, meaning) {
      if (meaning.kind === "namedQuery") bind(range, { definition: `query ${back(meaning.definition.start)}` });
      if (meaning.kind === "rangeVariable") {
        const { names, range: alias } = meaning.variable;
        bind(range, { definition: `table ${back(alias.start)}` });
        if (names.undescribed && sql.text[range.end] !== ".") rowShapes.set(back(range.start), namesOf(names.entries));
      }
      if (meaning.kind !== "value") return;
      if (!meaning.definition) return void bind(range, { definition: `field ${meaning.value.kind}` });
      const definition = `column ${back(meaning.definition.start)}`;
      const aliased = lastParts.get(keyOf(meaning.definition));
      const own = `${definition} ${fold(sql.text.slice(range.start, range.end).replaceAll("`", ""))}`;
      bind(range, { definition, column: aliased ? bindings.get(back(aliased.start))?.[0]?.column : own });
    },
    assumed({ range }, undescribed) {
      // Where such a name may hide a known column, the analyser gives neither its tables nor FROM_ANYWHERE.
      bind(range, {
        definition: `assumed ${undescribed === FROM_ANYWHERE || undescribed.tables.length}`,
        isAssumed: true,
      });
    },
    targetColumn({ name, range }, columns) {
      if (columns.some((column) => fold(column.name) === fold(name))) bind(range, { definition: "target" });
    },
    query({ body }, { relation, undescribed }) {
      if (body.kind === "set" && undescribed) unions.set(back(body.operator.range.start), undefined);
      const isOpenStruct = body.kind === "select" && body.as && relation.columns[0]?.type.kind === "UNKNOWN";
      if (isOpenStruct && "input" in relation)
        rowShapes.set(back(body.range.start), namesOf(relation.input?.columns ?? []));
    },
  };
  const analysis = analyseScript(sql, catalog, listener);
  const relations = analysis.steps.flatMap(({ effect }) =>
    "query" in effect && typeof effect.query === "object" ? [effect.query] : [],
  );
  const typed = descendantsOf({ relations });
  for (const node of typed.relations) {
    const start = back(node.range.start);
    if (node.kind === "set" && !unions.has(start)) unions.set(start, node.inputs.map(gapsIn).join());
  }
  for (const node of typed.expressions) {
    const value = node.kind === "call" && node.name.startsWith("TO_JSON") ? node.args[0] : undefined;
    if (value) rowShapes.set(back(node.range.start), fold(formatType(value.type)));
  }
  return { analysis, bindings, rowShapes, unions };
}

/** One mark for each column, which tells whether it is a plain NULL. */
function gapsIn(input: Relation): string {
  const nulls = input.kind === "project" ? input.computed.filter(({ value }) => isNullLiteral(value)) : [];
  return input.columns.map((column) => (nulls.some((one) => one.column === column) ? "-" : "x")).join("");
}
