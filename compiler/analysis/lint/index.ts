// Warnings of SQL that is valid and probably wrong. The rules read the statements that `check` has parsed already, and
// look only at text that the user wrote in place: what a `${}` or a config key produced may be right for other callers.
// A rule stays silent when in doubt. Findings depend on the action and its catalog alone, so that they can
// be remembered with the check; `withStandingWarnings` then applies what the rest of the project says.

import type { LintCode } from "../../base/catalogue.js";
import { siteOfKey, type Diagnostic } from "../../base/diagnostic.js";
import { placeOf, type Place, type Range } from "../../base/source.js";
import { originAt, placeInSql, writtenSite, type Sql } from "../../base/sql.js";
import type { Field } from "../../base/types.js";
import { didYouMean } from "../../base/validate.js";
import type { Catalog, CatalogTable } from "../../googlesql/analysis/index.js";
import { fold } from "../../googlesql/analysis/names.js";
import { parseQuery } from "../../googlesql/syntax/index.js";
import { nodesIn } from "../../googlesql/syntax/table-mentions.js";
import type { Node } from "../../googlesql/syntax/tree/index.js";
import { isPartitionedJob } from "../../lower/partitions.js";
import { fieldsOf, isErrorTable, type Action } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import { findColumn } from "../../model/schema.js";
import { joinsWithoutCondition, undoneLeftJoins } from "./joins.js";
import { nullableNotIns, nullComparisons } from "./nulls.js";
import { unusedCtes, windowsAcrossPartitions } from "./queries.js";
import { lastName, type Finding } from "./finding.js";

export interface LintWarning extends Diagnostic, Pick<Finding, "unlessRequired"> {
  readonly code: LintCode;
}

export type LintSettings = Readonly<Partial<Record<LintCode, "warn" | "off">>>;

const RULES = [nullComparisons, nullableNotIns, undoneLeftJoins, joinsWithoutCondition, unusedCtes];

/** The statements are those of `sql`. */
export function lintScript(action: Action, sql: Sql, statements: readonly Node[], catalog: Catalog): LintWarning[] {
  const findings = statements.flatMap((statement) => {
    const subject = { sql, catalog, nodes: nodesIn(statement) };
    const ofJob = isPartitionedJob(action) ? windowsAcrossPartitions(subject, action.partitioning) : [];
    return [...RULES.flatMap((rule) => rule(subject)), ...ofJob];
  });
  return findings.flatMap(({ range, fix, ...finding }): LintWarning[] => {
    const place = placeInSql(sql, range);
    // A table's name is a `${}` of its own.
    const isRef = finding.code === "join-without-condition" && /^\$\{\s*ref\(/.test(textAt(place));
    if (!isRef && writtenAt(sql, range.start) === undefined) return [];
    const edits = fix?.edits.map(({ range: edited, text }) => ({ place: placeOfEdit(sql, edited), text }));
    const placed = edits?.flatMap(({ place: at, text }) => (at ? { place: at, text } : []));
    const isWhole = fix && placed && placed.length === edits?.length;
    return [{ ...finding, severity: "warning", place, ...(isWhole && { fix: { title: fix.title, edits: placed } }) }];
  });
}

const textAt = (place: Place | undefined): string => place?.lineText?.slice((place.column ?? 1) - 1) ?? "";

/** Where the character at this offset of the SQL stands in its file, if it was copied from there. */
function writtenAt(sql: Sql, at: number): number | undefined {
  const site = writtenSite(sql, { start: at, end: at + 1 });
  return site && site.file.text[site.range.start] === sql.text[at] ? site.range.start : undefined;
}

/** An edit may span lines, and whole placeholders, but no block of the file. */
function placeOfEdit(sql: Sql, { start, end }: Range): Place | undefined {
  const [first, last] = [writtenAt(sql, start), writtenAt(sql, end - 1)];
  const place = placeInSql(sql, { start, end });
  if (first === undefined || last === undefined || !place) return undefined;
  const within = sql.origins.filter(({ offset }) => start < offset && offset < end);
  const spansBlock = within.some((origin, index) => {
    const before = within[index - 1] ?? originAt(sql, start);
    return !("file" in origin) || !before || !("file" in before) || origin.range.start !== before.range.end;
  });
  return spansBlock ? undefined : { ...place, length: last + 1 - first };
}

/** The descriptions under `columns` that name no column of the table, if all of its columns are known. */
export function lintDescriptions(action: Action, table: CatalogTable | undefined): LintWarning[] {
  const columns = table?.incomplete ? undefined : table?.columns;
  if (!columns || isErrorTable(action)) return [];
  return action.columns.flatMap(({ path }): LintWarning[] => {
    const missing = firstMissing(path, columns);
    const place = missing && placeOfDescription(action, path.slice(0, missing.depth + 1));
    if (!place) return [];
    const message = `The config describes ${path.slice(0, missing.depth + 1).join(".")}, but the table has no such column.`;
    const names = missing.among.map(({ name }) => name);
    const hint = didYouMean(path[missing.depth] ?? "", names) ?? "Remove the description, or add the column.";
    return [{ code: "unknown-described-column", severity: "warning", message, hint, place }];
  });
}

function firstMissing(
  path: readonly string[],
  columns: readonly Field[],
): { depth: number; among: readonly Field[] } | undefined {
  let among = columns;
  for (const [depth, name] of path.flatMap((part) => part.split(".")).entries()) {
    const type = findColumn(among, name)?.type;
    if (!type) return { depth: Math.min(depth, path.length - 1), among };
    const element = type.kind === "ARRAY" ? type.element : type;
    if (element.kind !== "STRUCT") return undefined;
    among = element.fields;
  }
  return undefined;
}

/** Nothing for a description that comes from an include, where one list may serve many tables. */
function placeOfDescription(action: Action, path: readonly string[]): Place | undefined {
  if (action.kind === "load") return action.place;
  const sql = "body" in action ? action.body.query : action.kind === "operations" ? action.queries[0] : undefined;
  const origin = sql?.origins.find((one) => "file" in one && one.file.path === action.place.file);
  if (!origin || !("file" in origin)) return undefined;
  const { file, range } = siteOfKey({ file: origin.file, range: { start: 0, end: 0 } }, ["columns", ...path]);
  return file.text.slice(range.start, range.end) === path.at(-1) ? placeOf(file, range) : undefined;
}

const IGNORING = /(?:--|#|\/\/|\/\*)\s*sqlxc:\s*ignore\b(.*)/;

/** A check's diagnostics, and those of its warnings that are not switched off, and that no promise of the project's answers. */
export function withStandingWarnings(
  { diagnostics, lint = [] }: { readonly diagnostics: readonly Diagnostic[]; readonly lint?: readonly LintWarning[] },
  graph: Graph,
  settings: LintSettings = {},
): Diagnostic[] {
  // The analyser doubts `= NULL` too, in the same words, but has no fix and cannot be switched off.
  const isRepeated = ({ message, place }: Diagnostic): boolean =>
    lint.some((warning) => warning.message === message && warning.place?.line === place?.line);
  const standing = lint.flatMap(({ unlessRequired, ...warning }) => {
    const ignored = IGNORING.exec(warning.place?.lineText ?? "")?.[1]?.match(/[\w-]+/g);
    if (settings[warning.code] === "off" || ignored?.includes(warning.code)) return [];
    return unlessRequired && isRequired(unlessRequired, graph) ? [] : warning;
  });
  return [...diagnostics.filter((one) => !isRepeated(one)), ...standing];
}

/** By its fields, or by an assertion on the table that tests the column for NULL, as `nonNull` and `primaryKey` do. */
function isRequired({ table, column }: NonNullable<Finding["unlessRequired"]>, graph: Graph): boolean {
  const action = graph.find(table);
  if (!action) return false;
  if (fieldsOf(action).some(({ name, required }) => required && fold(name) === column)) return true;
  return graph
    .dependentsOf(action)
    .flatMap((one) =>
      one.kind === "assertion" && !one.related && !one.tolerance ? nodesIn(parseQuery(one.query).tree) : [],
    )
    .some((node) => node.kind === "is" && node.operand.kind === "name" && lastName(node.operand) === column);
}
