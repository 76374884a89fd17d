import { UserError, type Site } from "../../base/diagnostic.js";
import { editSql, type Sql } from "../../base/sql.js";
import { describeValue } from "../../base/validate.js";
import type { Reference } from "../config/reference.js";

/** The `ctx` that project code is given. */
export type Context = Readonly<Record<string, unknown>>;

/** What project code gives where SQL is expected: text, a list of it, or a function of `ctx` that returns either. */
export type Contextable = unknown;

type Render = (context: Context) => readonly Sql[];

// Project code may call or wrap these functions, so they return plain text. We call their twins, which keep origins.
const TWIN = Symbol("render with origins");

const twinOf = (contextable: Contextable): Render | undefined =>
  typeof contextable === "function" ? (contextable as { [TWIN]?: Render })[TWIN] : undefined;

function withTwin(plain: ((context: Context) => unknown) & { [TWIN]?: Render }, render: Render): Contextable {
  plain[TWIN] = render;
  return plain;
}

export function tracedStatements(render: Render): Contextable {
  return withTwin((context) => render(context).map(({ text }) => text), render);
}

export function tracedStatement(render: Render): Contextable {
  return withTwin((context) => render(context)[0]?.text, render);
}

export function firstStatementOf(statements: Contextable): Contextable {
  const render = twinOf(statements);
  if (render) return tracedStatement((context) => render(context).slice(0, 1));
  return (context: Context) => (statements as (context: Context) => unknown[])(context)[0];
}

/** SQL that code or a config key at `site` produced. */
export function sqlMadeAt({ file, range }: Site, text: string): Sql {
  return { text, origins: [{ offset: 0, file, range, verbatim: false }] };
}

// An action in a template, as in `FROM ${orders}`, may become text before there is any `ctx`. So it becomes a mark: its
// name between two characters that Unicode keeps for private use. Each mark is a ref of whichever action gets that text.
const MARK = "\u{F8F0}";
const MARKED_NAME = new RegExp(`${MARK}([^${MARK}]*)${MARK}`, "g");
const BETWEEN_PARTS = "\u{F8F1}";

export const referenceMark = ({ database = "", schema = "", name }: Reference): string =>
  MARK + [database, schema, name].join(BETWEEN_PARTS) + MARK;

function withMarksResolved(sql: Sql, { ref }: Context): Sql {
  if (!sql.text.includes(MARK)) return sql;
  const edits = [...sql.text.matchAll(MARKED_NAME)].flatMap(({ 0: mark, 1: parts = "", index: start }) => {
    const [database, schema, name] = parts.split(BETWEEN_PARTS);
    if (name === undefined) return [];
    if (typeof ref !== "function") {
      throw new UserError({ code: "bad-ref", message: `A test's own SQL cannot read the table "${name}".` });
    }
    return { range: { start, end: start + mark.length }, text: String(ref({ database, schema, name })) };
  });
  return editSql(sql, edits);
}

/** Text that has no origins of its own is put down to `site`. */
export function statementsFrom(contextable: Contextable, context: Context, site: Site): readonly Sql[] {
  return rendered(contextable, context, site).map((sql) => withMarksResolved(sql, context));
}

function rendered(contextable: Contextable, context: Context, site: Site): readonly Sql[] {
  const render = twinOf(contextable);
  if (render) return render(context);
  const value: unknown = typeof contextable === "function" ? contextable(context) : contextable;
  if (typeof value === "string") return [sqlMadeAt(site, value)];
  return [value ?? []].flat().map((statement: unknown) => {
    if (typeof statement === "string") return sqlMadeAt(site, statement);
    throw new UserError({ code: "not-sql", message: `SQL must be text, not ${describeValue(statement)}.` });
  });
}

export function statementFrom(contextable: Contextable, context: Context, site: Site): Sql {
  const statements = statementsFrom(contextable, context, site);
  if (statements.length <= 1) return statements[0] ?? sqlMadeAt(site, "");
  throw new UserError({ code: "several-statements", message: "One query is expected here, not a list of statements." });
}

/** False for SQL that is only comments and space. */
export const hasCode = (sql: string): boolean => /\S/.test(sql.replace(/(?:--|#).*|\/\*[^]*?(?:\*\/|$)/g, ""));
