import type { Hover, MarkupContent } from "vscode-languageserver";
import { isError } from "../base/diagnostic.js";
import { formatPlace, hasOffset } from "../base/source.js";
import type { Sql } from "../base/sql.js";
import { shortName } from "../base/table-name.js";
import { regionsOf, type Region } from "../dataform/sqlx/regions.js";
import { visible } from "../googlesql/analysis/names.js";
import { FUNCTIONS } from "../googlesql/functions/index.js";
import { hasQuery, isIncrement, operationsOf } from "../lower/build-plan.js";
import { laterPlan, possiblePlans, renderAction } from "../lower/index.js";
import { scriptOf } from "../lower/script.js";
import type { Action } from "../model/action.js";
import { describeColumn } from "./columns.js";
import { code, describeFunction, describeKey, describeTable, formatField, markdown, plain } from "./markdown.js";
import { symbolAt, type ProjectSymbol } from "./navigation.js";
import type { Occurrence } from "./occurrences.js";
import type { Snapshot } from "./snapshot.js";
import { lineRangeOf, textAt, type Cursor } from "./text.js";

const INFERRED = "Inferred from the project's SQL. A fixture would settle it.";

export function hover(snapshot: Snapshot, cursor: Cursor): Hover | undefined {
  const { file, offset } = cursor;
  const symbol = symbolAt(snapshot, cursor, { infers: true });
  const hole = regionsOf(file).find((region) => region.kind === "hole" && hasOffset(region, offset));
  const contents = markdown(
    symbol && describe(snapshot, symbol)?.value,
    hole && describeHole(snapshot.actionsIn(file.path), hole),
  );
  const range = hole ?? symbol?.range;
  return range && contents.value ? { contents, range: lineRangeOf({ file, range }) } : undefined;
}

function describe(snapshot: Snapshot, symbol: ProjectSymbol): MarkupContent | undefined {
  switch (symbol.kind) {
    case "action":
      return describeTable(snapshot, symbol.action);
    case "key":
      return describeKey(symbol.key);
    case "sql":
      return describeOccurrence(snapshot, symbol.occurrence);
    case "var": {
      const value = JSON.stringify(snapshot.compilation.settings.vars[symbol.name]) as string | undefined;
      return markdown(value ? code(`${symbol.name}: ${value}`, "yaml") : "The settings have no such var.");
    }
    default:
      return undefined;
  }
}

function describeOccurrence(snapshot: Snapshot, occurrence: Occurrence): MarkupContent | undefined {
  const { meaning, site } = occurrence;
  switch (meaning.kind) {
    case "value": {
      const note = describeColumn(snapshot, occurrence);
      const origins = occurrence.scriptIndex.sourcesOf(occurrence);
      const sources = origins.map(({ table, path }) => [shortName(table), ...path].join("."));
      return markdown(
        code(formatField({ name: textAt(site), type: meaning.value.type })),
        note && plain(note),
        sources.length > 0 && `From ${plain(sources.join(", "))}`,
        origins.some(({ table, path }) => snapshot.isInferred(table, path[0] ?? "")) && INFERRED,
      );
    }
    case "rangeVariable": {
      const columns = visible(meaning.variable.names).map(({ name, value }) => formatField({ name, type: value.type }));
      return markdown(columns.length > 0 && code(columns.join("\n")));
    }
    case "namedQuery":
      return markdown(meaning.columns.length > 0 && code(meaning.columns.map(formatField).join("\n")));
    case "function": {
      const definition = FUNCTIONS.get(meaning.name);
      return definition && describeFunction(meaning.name, definition);
    }
    case "table": {
      const found = occurrence.scriptIndex.columnsAt(occurrence);
      return markdown(
        `**${plain(shortName(meaning.table))}**`,
        found.length > 0 && code(found.map(formatField).join("\n")),
        found.some(({ name }) => snapshot.isInferred(meaning.table, name)) && INFERRED,
      );
    }
  }
}

/** An incremental table's SQL is rendered twice, and a hole may give something else the second time. */
function describeHole(actions: readonly Action[], hole: Region): string | undefined {
  const rendered = new Set(
    actions
      .slice(0, 1)
      .flatMap(statementsOf)
      .flatMap((sql) => renderedIn(sql, hole)),
  );
  const [first, later] = [...rendered].map((text) => (text.trim() === "" ? " nothing." : `:\n\n${code(text)}`));
  return first && `Renders to${first}${later ? `\n\nIn an incremental run, to${later}` : ""}`;
}

function statementsOf(action: Action): readonly Sql[] {
  if (action.kind === "test") return [action.query, action.expected];
  return possiblePlans(action).flatMap((plan) =>
    hasQuery(plan) ? [...plan.before, plan.write.query, ...plan.after] : operationsOf(plan).flat(),
  );
}

function renderedIn({ text, origins }: Sql, hole: Region): string[] {
  return origins.flatMap((origin, index) => {
    const isHole =
      "range" in origin && !origin.verbatim && origin.range.start === hole.start && origin.range.end === hole.end;
    return isHole ? [text.slice(origin.offset, origins[index + 1]?.offset)] : [];
  });
}

const comment = (text: string): string => `-- ${text.replace(/[\r\n]/g, " ")}\n`;

/** The SQL of each action that the file defines, or comments that say why there is none. */
export function compiledSqlOf(snapshot: Snapshot, path: string): string {
  const actions = snapshot.actionsIn(path);
  const errors = snapshot.compilation.diagnostics.filter(isError);
  const own = errors.filter(({ place }) => place?.file === path);
  const causes = own.length > 0 || actions.length > 0 ? own : errors;
  if (causes.length > 0) {
    return causes.map(({ place, message }) => comment(place ? `${formatPlace(place)}: ${message}` : message)).join("");
  }
  return actions.flatMap(sectionsOf).join("\n") || comment("This file defines no action.");
}

function sectionsOf(action: Action): string[] {
  const section = (remark: string, sql = ""): string =>
    comment(`${shortName(action.target)} (${remark}${action.disabled ? ", disabled" : ""})`) +
    (sql && `${sql.trim()}\n`);
  if (action.kind === "test") return [section("test", action.query.text), section("expected", action.expected.text)];
  const first = section(action.kind, renderAction(action)?.text);
  const later = laterPlan(action);
  if (!isIncrement(later)) return [first];
  return [
    first,
    section("the new rows of a later run", scriptOf([...later.before, later.write.query, ...later.after]).text),
  ];
}
