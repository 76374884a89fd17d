import { UserError } from "../base/diagnostic.js";
import { sqlFromText } from "../base/sql.js";
import { STRING, type Field } from "../base/types.js";
import { literal, reference } from "../googlesql/analysis/build.js";
import { callBuiltIn } from "../googlesql/analysis/built-in.js";
import { startAnalysis } from "../googlesql/analysis/index.js";
import { project } from "../googlesql/analysis/output.js";
import type { Scope } from "../googlesql/analysis/scope.js";
import { declaredType, enforce, exceeds, typeRules } from "../googlesql/statements/column-rules.js";
import type { ColumnRules } from "../googlesql/statements/definitions.js";
import { parseType } from "../googlesql/syntax/index.js";
import type { Expression } from "../googlesql/typed/expression.js";
import type { FieldConfig, LoadSource } from "../model/action.js";
import { REASON_COLUMN, REASON_SEPARATOR } from "../model/quarantine.js";
import { locateFailure } from "../translate/failures.js";
import { translateQuery } from "../translate/query.js";
import { duckName } from "../translate/translation.js";
import type { TypedRows } from "./reader.js";

const NO_TABLES = { table: () => undefined };
const NO_SOURCE = sqlFromText("");
const NOWHERE = { start: 0, end: 0 };

/** Hands on the rows as `NUMERIC(10, 2)` or `STRING(3)` in `fields` would store them: rounded, set aside, or an error. */
export async function withinParameters<T>(
  rows: TypedRows,
  { fields, keepsOriginals }: Pick<LoadSource, "fields" | "keepsOriginals">,
  consume: (rows: TypedRows) => Promise<T>,
): Promise<T> {
  const limited = fields.filter(({ type }) => type.includes("("));
  if (limited.length === 0) return consume(rows);
  return consume(enforced(rows, limited, keepsOriginals)).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(
      error.diagnostics.map((problem) => ({ ...problem, message: locateFailure(problem.message, NO_SOURCE).message })),
    );
  });
}

function rulesOf({ name, type }: Field, written: string): ColumnRules {
  const source = sqlFromText(written);
  const scope = startAnalysis(source, NO_TABLES);
  const rules = typeRules(parseType(source).tree, type, scope);
  const [problem] = scope.analysis.diagnostics;
  if (!problem) return rules;
  throw new UserError({
    code: "bad-field-type",
    message: `The field ${name} has the type "${written}": ${problem.message}`,
  });
}

/** A column's value, and for one that can set its row aside, the text that it adds to the reason. */
interface Entry {
  readonly name: string;
  readonly value: Expression;
  readonly reason?: Expression;
}

const text = (value: string): Expression => literal(value, STRING, NOWHERE);

function screened(given: Entry, rules: ColumnRules, scope: Scope): Entry {
  const { name, value } = given;
  const fitted = enforce(value, name, rules, scope);
  if (!rules.parameters || value.type.kind === "ARRAY") return { name, value: fitted };
  const isTooLarge = exceeds(value, rules.parameters, scope);
  const choose = (bad: Expression, good: Expression): Expression =>
    callBuiltIn("IF", [isTooLarge, bad, good], NOWHERE, scope);
  const reason = `${name} is not a valid ${declaredType(value.type, rules)}${REASON_SEPARATOR}`;
  return { name, value: choose(value, fitted), reason: choose(text(reason), text("")) };
}

function withReasons(earlier: Expression, entries: readonly Entry[], scope: Scope): Expression {
  const builtIn = (key: string, ...args: Expression[]): Expression => callBuiltIn(key, args, NOWHERE, scope);
  const first = builtIn("IFNULL", builtIn("CONCAT", earlier, text(REASON_SEPARATOR)), text(""));
  const all = builtIn("CONCAT", first, ...entries.flatMap(({ reason }) => reason ?? []));
  return builtIn("NULLIF", builtIn("RTRIM", all, text(REASON_SEPARATOR)), text(""));
}

function enforced(
  { columns, query, warnings }: TypedRows,
  fields: readonly FieldConfig[],
  setsAside = false,
): TypedRows {
  const scope = startAnalysis(NO_SOURCE, NO_TABLES);
  const read = columns.map(({ name, type }) => scope.analysis.column(name, type));
  const values = read.map((column): Entry => {
    const [name, value] = [column.name, reference(column, NOWHERE)];
    const field = fields.find((declared) => declared.name === name);
    if (!field) return { name, value };
    const rules = rulesOf(column, field.type);
    return setsAside ? screened({ name, value }, rules, scope) : { name, value: enforce(value, name, rules, scope) };
  });
  const entries = values.map(({ name, value }) => ({
    name,
    value: setsAside && name === REASON_COLUMN ? withReasons(value, values, scope) : value,
  }));
  const files = { kind: "table", table: { dataset: "", name: "" }, columns: read, range: NOWHERE } as const;
  const { sql, routines } = translateQuery(project(files, entries, scope), {
    source: NO_SOURCE,
    now: () => 0n,
    table: () => `(FROM (${query.sql}) AS files(${columns.map(({ name }) => duckName(name)).join(", ")}))`,
  });
  return { columns, warnings, query: { sql, routines: [...query.routines, ...routines] } };
}
