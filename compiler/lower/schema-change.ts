// What adding new rows does to an incremental table's columns, under its `onSchemaChange`. Columns, and the fields of
// structs, are matched by name. No column of the query is left out, and none of the table dropped, without being listed.

import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { suggest, suggestFullRefresh } from "../base/suggest.js";
import { quoteName, shortName } from "../base/table-name.js";
import { formatType, sameType, typeSql, type Field, type SqlType } from "../base/types.js";
import { unresolved } from "../googlesql/analysis/build.js";
import { coercionCost } from "../googlesql/analysis/coercion.js";
import { fold } from "../googlesql/analysis/names.js";
import { effectsOf } from "../googlesql/statements/script-effects.js";
import type { IncrementalAction, Storage } from "../model/action.js";
import { diffColumns, type ColumnDifference } from "../model/schema-diff.js";
import { areBothRecords, elementOf, findColumn, nestedColumns, withNestedColumns } from "../model/schema.js";
import { namesColumn } from "./named-columns.js";
import { scriptOf } from "./script.js";

/** What decides which columns a growing table takes: its settings, and the SQL as its user wrote it. */
export interface SchemaPolicy
  extends
    Pick<IncrementalAction, "target" | "place" | "columns" | "body" | "incrementalBody" | "where">,
    Pick<IncrementalAction, "onSchemaChange" | "addsNamedColumns" | "uniqueKey" | "protected"> {
  /** The table records all that its query ever gave. It takes a column that `*` brings, drops none, and is never rebuilt. */
  readonly keepsHistory?: boolean;
}

/** A column, or a field within one. */
export interface ColumnAt {
  readonly path: readonly string[];
  readonly type: SqlType;
}

/** Why a new column of the query is not stored. */
type Omission = "ignored" | "unnamed" | "guarded";

/** How an incremental table's columns change before new rows go in. */
export interface ColumnChange {
  readonly stored: readonly Field[];
  readonly queried: readonly Field[];
  readonly added: readonly ColumnAt[];
  readonly dropped: readonly ColumnAt[];
  readonly leftOut: readonly (ColumnAt & { readonly why: Omission })[];
  /** The table's columns afterwards. */
  readonly columns: readonly Field[];
  /** How the table is stored, should it have to be rewritten, if not as its config says. */
  readonly storage?: Storage;
}

export interface Columns extends Pick<ColumnChange, "stored" | "queried"> {
  /** The stored table has policy tags or row access policies, whatever its config says. */
  readonly isGuarded?: boolean;
}

export function keepColumns(stored: readonly Field[]): ColumnChange {
  return { stored, queried: stored, added: [], dropped: [], leftOut: [], columns: stored };
}

/** BigQuery's ALTER TABLE cannot reach into a struct, so such a change copies the stored rows. */
export function needsRewrite({ added, dropped }: ColumnChange): boolean {
  return [...added, ...dropped].some(({ path }) => path.length > 1);
}

/** Throws a `UserError` if the table cannot take the query's rows. */
export function changeColumns(policy: SchemaPolicy, { stored, queried, isGuarded }: Columns): ColumnChange {
  const differences = diffColumns(stored, queried);
  const fresh = differences.flatMap((one) => (one.kind === "add" ? { path: one.path, type: one.after.type } : []));
  const dropped = differences.flatMap((one) => (one.kind === "drop" ? { path: one.path, type: one.before.type } : []));
  const problems = [...refusalsOf(policy, fresh, dropped), ...differences.flatMap((one) => typeProblem(policy, one))];
  if (problems.length > 0) throw new UserError(problems);

  const omissionOf = fresh.length > 0 ? omissionsIn(policy, isGuarded) : () => undefined;
  const leftOut = fresh.flatMap((column) => {
    const why = omissionOf(column.path);
    return why ? { ...column, why } : [];
  });
  const added = fresh.filter(({ path }) => !omissionOf(path));
  const extended = added.reduce((columns, { path, type }) => withColumn(columns, path, type), stored);
  const columns = dropped.reduce((columns, { path }) => withColumn(columns, path, undefined), extended);
  return { stored, queried, added, dropped, leftOut, columns };
}

/** A column that nobody chose, or that joins guarded ones, may hold what the table's readers must not see. */
function omissionsIn(policy: SchemaPolicy, isGuarded = false): (path: readonly string[]) => Omission | undefined {
  if (policy.onSchemaChange !== "IGNORE") return () => undefined;
  if (!policy.addsNamedColumns) return () => "ignored";
  if (isGuarded || guardsItself(policy)) return () => "guarded";
  if (policy.keepsHistory) return () => undefined;
  const isNamed = namesColumn(policy.incrementalBody);
  return (path) => (isNamed(path) ? undefined : "unnamed");
}

function guardsItself({ columns, body, incrementalBody }: SchemaPolicy): boolean {
  if (columns.some(({ policyTags }) => policyTags?.length)) return true;
  return [body, incrementalBody].some(({ postOperations }) =>
    effectsOf(scriptOf(postOperations)).opaque.some(
      (node) => node.kind === "service" && node.construct === "CREATE ROW ACCESS POLICY",
    ),
  );
}

/** The columns with one added last at `path`, as BigQuery adds them, or with no type, taken away. */
function withColumn(columns: readonly Field[], path: readonly string[], type: SqlType | undefined): readonly Field[] {
  const [name = "", ...rest] = path;
  const found = findColumn(columns, name);
  if (!found) return type ? [...columns, { name, type }] : columns;
  if (rest.length === 0) return columns.filter((column) => column !== found);
  const fields = withColumn(nestedColumns(found), rest, type);
  return columns.with(columns.indexOf(found), withNestedColumns(found, fields));
}

const listColumns = (columns: readonly Pick<ColumnAt, "path">[]): string =>
  columns.map(({ path }) => path.join(".")).join(", ");

/** How to start anew, as a sentence. */
export function fullRefreshHint({ target, protected: isProtected, keepsHistory }: SchemaPolicy): string {
  if (keepsHistory) return "To give up its history and start anew, drop the table.";
  const first = isProtected ? "take protected out of its config and " : "";
  return `To rebuild it from nothing, ${first}use ${suggestFullRefresh(target)}.`;
}

function refusalsOf(policy: SchemaPolicy, fresh: readonly ColumnAt[], dropped: readonly ColumnAt[]): Diagnostic[] {
  const { onSchemaChange: mode, target } = policy;
  const refused = mode === "SYNCHRONIZE" ? dropped.filter((column) => isInKey(policy, column)) : dropped;
  if (refused.length === 0 && (mode !== "FAIL" || fresh.length === 0)) return [];
  const changes = [
    ...(fresh.length > 0 ? [`adds ${listColumns(fresh)}`] : []),
    ...(refused.length > 0 ? [`drops ${listColumns(refused)}`] : []),
  ];
  const rule = {
    IGNORE: "but the table has it and each new row needs a value for it",
    FAIL: 'which onSchemaChange "FAIL" does not allow',
    EXTEND: 'but onSchemaChange "EXTEND" drops no column',
    SYNCHRONIZE: "but the uniqueKey needs that",
  }[mode];
  const message = `The query of ${shortName(target)} ${changes.join(" and ")}, ${rule}.`;
  return [problem(policy, message, waysForward(policy, fresh, refused))];
}

function waysForward(policy: SchemaPolicy, fresh: readonly ColumnAt[], refused: readonly ColumnAt[]): string {
  const [gone, renamed] = [refused[0], fresh[0]];
  if (!gone) return 'To add it and keep the stored rows, set onSchemaChange: "EXTEND".';
  const rename =
    renamed && gone.path.length === 1 && renamed.path.length === 1
      ? ` If it was renamed, say so in the config: columns: { ${listColumns([renamed])}: { renamedFrom: "${listColumns([gone])}" } }.`
      : "";
  const how = policy.keepsHistory ? "use ALTER TABLE ... DROP COLUMN" : 'set onSchemaChange: "SYNCHRONIZE"';
  const drop = isInKey(policy, gone) ? "" : ` To drop it with its values, ${how}.`;
  return `To keep the stored values, select ${listColumns(refused)} again, if need be as a typed NULL.${rename}${drop}`;
}

/** The column is part of the key, holds such a part, or lies within one. */
function isInKey({ uniqueKey }: SchemaPolicy, { path }: ColumnAt): boolean {
  return uniqueKey.some((key) => {
    const parts = key.replaceAll("`", "").split(".");
    return parts.slice(0, path.length).every((part, at) => fold(part) === fold(path[at] ?? ""));
  });
}

function typeProblem(policy: SchemaPolicy, difference: ColumnDifference): Diagnostic[] {
  if (difference.kind !== "retype" || fits(difference.after, difference.before)) return [];
  const [stored, queried] = [difference.before, difference.after].map(({ type }) => formatType(type));
  const message = `${listColumns([difference])} is ${stored} in ${shortName(policy.target)}, but its query now gives ${queried}.`;
  const hint = `CAST it to ${stored} in the query, or declare the new type in fields and run ${suggest("migrate")}.`;
  return [problem(policy, message, hint)];
}

/** As in an INSERT, a value may be stored in a wider type than its own. */
function fits(queried: Field, stored: Field): boolean {
  const areArrays = queried.type.kind === "ARRAY" && stored.type.kind === "ARRAY";
  if (areArrays) return fits(elementOf(queried), elementOf(stored));
  return coercionCost(unresolved({ start: 0, end: 0 }, [], queried.type), stored.type) !== undefined;
}

function problem(policy: SchemaPolicy, message: string, hint: string): Diagnostic {
  const { place } = policy;
  return { code: "schema-change", severity: "error", message, hint: `${hint} ${fullRefreshHint(policy)}`, place };
}

const OMISSIONS: Readonly<Record<Omission, { readonly cause: string; readonly hint: string }>> = {
  ignored: { cause: 'its onSchemaChange is "IGNORE"', hint: 'To store it, set onSchemaChange: "EXTEND".' },
  unnamed: {
    cause: "it arrives through * or within a struct, and the SQL does not name it",
    hint: 'To store it, name it in the query or set onSchemaChange: "EXTEND". To pass it over, use * EXCEPT.',
  },
  guarded: {
    cause: "the table has policy tags or row access policies, which may not cover it",
    hint: 'To store it, give it the protection that it needs, and set onSchemaChange: "EXTEND".',
  },
};

/** Warnings that name the query's columns which are not stored. */
export function leftOutWarnings({ target }: SchemaPolicy, { leftOut }: ColumnChange): Diagnostic[] {
  const why = leftOut[0]?.why;
  if (!why) return [];
  const { cause, hint } = OMISSIONS[why];
  const message = `${shortName(target)} does not store its query's new ${columnsCalled(leftOut)}, as ${cause}.`;
  return [{ code: "column-left-out", severity: "warning", message, hint }];
}

/** Warnings of the stored values that the change drops. */
export function droppedWarnings({ target }: SchemaPolicy, change: ColumnChange): Diagnostic[] {
  if (change.dropped.length === 0) return [];
  const message = `${shortName(target)} loses the ${columnsCalled(change.dropped)}, with all stored values, under onSchemaChange "SYNCHRONIZE".`;
  const hint = change.added.length > 0 ? "If a column was renamed, give the new one renamedFrom." : undefined;
  return [{ code: "loses-columns", severity: "warning", message, hint }];
}

/** "column a", or "columns a, b". */
export function columnsCalled(columns: readonly Pick<ColumnAt, "path">[]): string {
  return `${columns.length === 1 ? "column" : "columns"} ${listColumns(columns)}`;
}

/** A select list that makes the wanted columns from those that `record` has, matching them by name at every depth. */
export function convertColumns(present: readonly Field[], wanted: readonly Field[], record: string): string {
  const items = wanted.map((column) => {
    const origin = findColumn(present, column.name);
    const value = origin
      ? convert(origin, column, `${record}.${quoteName(origin.name)}`)
      : `CAST(NULL AS ${typeSql(column.type)})`;
    return `${value} AS ${quoteName(column.name)}`;
  });
  return items.join(", ");
}

/** An expression that gives `value` the wanted type. */
export function convert(present: Field, wanted: Field, value: string): string {
  if (sameType(present.type, wanted.type)) return value;
  if (present.type.kind === "ARRAY" && wanted.type.kind === "ARRAY") {
    const element = convert(elementOf(present), elementOf(wanted), "sqlxc_element");
    return `ARRAY(SELECT ${element} FROM UNNEST(${value}) AS sqlxc_element WITH OFFSET AS sqlxc_offset ORDER BY sqlxc_offset)`;
  }
  // A CAST would match a struct's fields by position.
  if (!areBothRecords(present, wanted)) return `CAST(${value} AS ${typeSql(wanted.type)})`;
  return `IF(${value} IS NULL, NULL, STRUCT(${convertColumns(nestedColumns(present), nestedColumns(wanted), value)}))`;
}
