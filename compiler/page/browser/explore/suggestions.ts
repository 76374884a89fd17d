// What a click suggests, and the SQL that each suggestion becomes. Nothing here touches the page. A name or a value
// reaches SQL only through sql-text.ts; only what the user types as a formula is taken as it is.

import type { Assertion, Column, ColumnSummary, Part } from "../../explore/api.js";
import { CONVERSIONS, nameSql, stringSql, withOpposite } from "../../explore/sql-text.js";

export type Change = { readonly step: string } | { readonly assertion: Assertion };

export type Field = { readonly key: string; readonly label: string } & (
  | { readonly kind: "text" | "sql"; readonly value?: string; readonly placeholder?: string }
  /** A value of the column, and beside it what it becomes. */
  | { readonly kind: "case"; readonly count: number }
  | {
      readonly kind: "choice";
      readonly value?: string;
      readonly options: readonly (readonly [key: string, title: string])[];
    }
  | { readonly kind: "columns"; readonly options: readonly string[]; readonly chosen: readonly string[] }
);

/** What a form holds. */
export interface Answers {
  text(key: string): string;
  list(key: string): string[];
}

export interface Suggestion {
  readonly title: string;
  readonly fields?: readonly Field[];
  /** Undefined until the form says enough. */
  readonly change: (answers: Answers) => Change | undefined;
}

/** What was clicked, among all the columns. */
export interface Target {
  readonly column: Column;
  readonly columns: readonly Column[];
  readonly summary?: ColumnSummary;
}

const step = (sql: string | false): Change | undefined => (sql ? { step: sql } : undefined);
const fixed = (title: string, change: Change): Suggestion => ({ title, change: () => change });
const namesOf = (columns: readonly Column[]): string[] => columns.map(({ name }) => name);
const listed = (names: readonly string[]): string => names.map(nameSql).join(", ");
const asText = ({ name, type }: Column): string =>
  type === "STRING" ? nameSql(name) : `CAST(${nameSql(name)} AS STRING)`;

/** Puts the value in the column of this name, which it adds if there is none. */
function into(name: string, value: string, columns: readonly Column[]): Change | undefined {
  const exists = columns.some((column) => column.name.toLowerCase() === name.toLowerCase());
  // A comment at a formula's end must not swallow the name.
  const closed = /--|#/.test(value.replace(/'(?:[^'\\]|\\.)*'/g, "")) ? `${value}\n` : `${value} `;
  return step(name !== "" && (exists ? `SET ${nameSql(name)} = ${value}` : `EXTEND ${closed}AS ${nameSql(name)}`));
}

const resultField = (value: string): Field => ({ kind: "text", key: "name", label: "Put the result in", value });

/** Several parts of one column as one. */
function joinParts(parts: readonly Part[], column: string): Pick<Part, "condition" | "opposite"> {
  const [first, second] = parts;
  if (first && !second) return first;
  const literals = parts.flatMap(({ literal }) => literal ?? []);
  if (literals.length === parts.length) return withOpposite(`${nameSql(column)} IN (${literals.join(", ")})`);
  return withOpposite(parts.map(({ condition }) => `(${condition})`).join(" OR "));
}

/** For a click on bars, or on a cell. */
export function suggestForParts(target: Target, parts: readonly Part[]): Suggestion[] {
  const { column, columns, summary } = target;
  const name = nameSql(column.name);
  const { condition, opposite } = joinParts(parts, column.name);
  const isOnly = (part: Part | undefined): boolean => parts.length === 1 && condition === part?.condition;
  const [isMissing, isMismatched] = [isOnly(summary?.missing), isOnly(summary?.mismatched)];
  const keep = fixed("Keep these rows", { step: `WHERE ${condition}` });
  const remove = fixed("Delete these rows", { step: `WHERE ${opposite}` });
  const replace: Suggestion = {
    title: isMissing ? "Fill in the missing values" : "Replace these values",
    fields: [{ kind: "text", key: "value", label: "With", placeholder: "Empty for NULL" }],
    change(answers) {
      const typed = answers.text("value");
      const value =
        typed === ""
          ? "NULL"
          : column.type === "STRING"
            ? stringSql(typed)
            : `CAST(${stringSql(typed)} AS ${column.type})`;
      return into(column.name, `IF(${condition}, ${value}, ${name})`, columns);
    },
  };
  const forbid = fixed(
    "Assert that there are none",
    isMissing && opposite === `${name} IS NOT NULL`
      ? { assertion: { kind: "nonNull", column: column.name } }
      : { assertion: { kind: "rowCondition", condition: isMissing ? `NOT (${condition})` : opposite } },
  );
  if (isMissing) return [remove, keep, replace, forbid];
  if (isMismatched) return [remove, keep, replace, ...conversionsFor(target), forbid];
  // An assertion whose condition is NULL passes, and the rows that were not chosen must not.
  const demand = fixed("Assert that all rows are like these", {
    assertion: { kind: "rowCondition", condition: `(${condition}) IS TRUE` },
  });
  return [keep, remove, replace, demand, forbid];
}

function convert({ column, summary }: Target, key: string, isSafe: boolean): Change | undefined {
  const name = nameSql(column.name);
  const conversion = CONVERSIONS[key];
  const value =
    column.type !== "STRING" ? name : summary?.missing.count ? `NULLIF(TRIM(${name}), '')` : `TRIM(${name})`;
  return step(conversion !== undefined && `SET ${name} = ${conversion.sql(value, isSafe)}`);
}

/** Where every value fits, a later one that does not will fail the run, and not vanish. */
function conversionsFor(target: Target): Suggestion[] {
  const { conversions = [], mismatched } = target.summary ?? {};
  return conversions.map((key) => ({
    title: `Change the type to ${CONVERSIONS[key]?.title}`,
    change: () => convert(target, key, Boolean(mismatched?.count)),
  }));
}

function changeType(target: Target): Suggestion {
  const { type } = target.column;
  const options = Object.entries(CONVERSIONS)
    .filter(([, { title, needsText }]) => title !== type && (type === "STRING" || !needsText))
    .map(([key, { title }]) => [key, title] as const);
  const misfits = [
    ["fail", "Fails the run"],
    ["null", "Becomes NULL"],
  ] as const;
  return {
    title: "Change the type",
    fields: [
      { kind: "choice", key: "type", label: "To", options, value: target.summary?.conversions[0] },
      { kind: "choice", key: "misfit", label: "A value that does not fit", options: misfits },
    ],
    change: (answers) => convert(target, answers.text("type"), answers.text("misfit") === "null"),
  };
}

function mapByCases({ column, columns, summary }: Target): Suggestion[] {
  const values = summary?.values ?? [];
  const others = [
    ["keep", "Stays as it is"],
    ["null", "Becomes NULL"],
  ] as const;
  const suggestion: Suggestion = {
    title: "Map values by cases",
    fields: [
      ...values.map(({ label, count }, index): Field => ({ kind: "case", key: `case${index}`, label, count })),
      { kind: "choice", key: "others", label: "Any other value", options: others },
      resultField(column.type === "STRING" ? column.name : `${column.name}_label`),
    ],
    change(answers) {
      const cases = values.flatMap(({ literal }, index) => {
        const result = answers.text(`case${index}`);
        return result === "" ? [] : [`WHEN ${literal} THEN ${stringSql(result)}`];
      });
      const otherwise = answers.text("others") === "null" ? "" : ` ELSE ${asText(column)}`;
      const value = `CASE ${nameSql(column.name)} ${cases.join(" ")}${otherwise} END`;
      return cases.length > 0 ? into(answers.text("name").trim(), value, columns) : undefined;
    },
  };
  return values.length > 0 ? [suggestion] : [];
}

function merge({ column, columns }: Target): Suggestion {
  const others = columns.filter(({ name }) => name !== column.name);
  return {
    title: "Merge with other columns",
    fields: [
      { kind: "columns", key: "columns", label: "With", options: namesOf(others), chosen: [] },
      { kind: "text", key: "separator", label: "Between values", value: "-" },
      resultField(`${column.name}_merged`),
    ],
    change(answers) {
      const merged = [column, ...others.filter(({ name }) => answers.list("columns").includes(name))];
      const value = `ARRAY_TO_STRING([${merged.map(asText).join(", ")}], ${stringSql(answers.text("separator"))})`;
      return merged.length > 1 ? into(answers.text("name").trim(), value, columns) : undefined;
    },
  };
}

function formula(columns: readonly Column[], column?: Column): Suggestion {
  const value = column && nameSql(column.name);
  return {
    title: "Write a formula",
    fields: [
      { kind: "sql", key: "formula", label: "Formula", value, placeholder: "price * quantity" },
      resultField(column?.name ?? "new_column"),
    ],
    change(answers) {
      const written = answers.text("formula").trim();
      return written === "" ? undefined : into(answers.text("name").trim(), written, columns);
    },
  };
}

const columnsField = (label: string, columns: readonly Column[], column?: Column): Field => ({
  kind: "columns",
  key: "columns",
  label,
  options: namesOf(columns),
  chosen: column ? [column.name] : [],
});

const drop = (columns: readonly Column[], column?: Column): Suggestion => ({
  title: column ? "Drop the column" : "Drop columns",
  fields: [columnsField("Columns to drop", columns, column)],
  change: (answers) => step(answers.list("columns").length > 0 && `DROP ${listed(answers.list("columns"))}`),
});

function keepOneForEach({ column, columns }: Target): Suggestion {
  const others = namesOf(columns).filter((name) => name !== column.name);
  const ends = [
    ["DESC", "The highest or latest"],
    ["ASC NULLS LAST", "The lowest or earliest"],
  ] as const;
  return {
    title: "Remove duplicates by this column",
    fields: [
      columnsField("Keep one row for each", columns, column),
      { kind: "choice", key: "end", label: "Which row stays", options: ends },
      { kind: "choice", key: "order", label: "By", options: others.map((name) => [name, name]) },
    ],
    change(answers) {
      const [key, order] = [answers.list("columns"), `${nameSql(answers.text("order"))} ${answers.text("end")}`];
      return step(key.length > 0 && `WHERE ROW_NUMBER() OVER (PARTITION BY ${listed(key)} ORDER BY ${order}) = 1`);
    },
  };
}

function typed(
  title: string,
  label: string,
  placeholder: string,
  change: (sql: string) => Change,
  value?: string,
): Suggestion {
  return {
    title,
    fields: [{ kind: "sql", key: "sql", label, placeholder, value }],
    change: (answers) => (answers.text("sql").trim() === "" ? undefined : change(answers.text("sql").trim())),
  };
}

const keepWhere = (example: string): Suggestion =>
  typed("Keep rows by a condition", "Condition", example, (sql) => ({ step: `WHERE ${sql}` }));

const assertThat = (example: string): Suggestion =>
  typed("Assert a condition", "Condition", example, (condition) => ({
    assertion: { kind: "rowCondition", condition },
  }));

const uniqueKey = (columns: readonly Column[], column?: Column): Suggestion => ({
  title: column ? "Assert that it is unique" : "Assert a unique key",
  fields: [columnsField("The key's columns", columns, column)],
  change: (answers) =>
    answers.list("columns").length > 0
      ? { assertion: { kind: "uniqueKey", columns: answers.list("columns") } }
      : undefined,
});

/** For a click on a column's name. */
export function suggestForColumn(target: Target): Suggestion[] {
  const { column, columns } = target;
  const name = nameSql(column.name);
  const rename: Suggestion = {
    title: "Rename the column",
    fields: [{ kind: "text", key: "name", label: "New name", value: column.name }],
    change(answers) {
      const wanted = answers.text("name").trim();
      return step(wanted !== "" && wanted !== column.name && `RENAME ${name} AS ${nameSql(wanted)}`);
    },
  };
  return [
    ...conversionsFor(target),
    changeType(target),
    rename,
    drop(columns, column),
    ...mapByCases(target),
    formula(columns, column),
    ...(columns.length > 1 ? [merge(target), keepOneForEach(target)] : []),
    keepWhere(`${name} IS NOT NULL`),
    fixed("Assert that it is never NULL", { assertion: { kind: "nonNull", column: column.name } }),
    uniqueKey(columns, column),
  ];
}

export const editStep = (sql?: string): Suggestion =>
  typed(sql ? "Edit its SQL" : "Write any step", "Step", "ORDER BY price DESC", (written) => ({ step: written }), sql);

/** For the table as a whole. */
export function suggestForTable(columns: readonly Column[]): Suggestion[] {
  return [
    fixed("Remove duplicate rows", { step: "DISTINCT" }),
    keepWhere("price > 0"),
    formula(columns),
    drop(columns),
    editStep(),
    uniqueKey(columns),
    assertThat("price >= 0"),
  ];
}
