import { UserError, type Site } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import { describeValue } from "../../base/validate.js";

/** The `ctx` that project code is given. */
export type Context = Readonly<Record<string, unknown>>;

/** What project code gives where SQL is expected: text, a list of it, or a function of `ctx` that returns either. */
export type Contextable = unknown;

type Render = (context: Context) => readonly Sql[];

// Project code may call or wrap these functions, so they return plain text. We call their twins, which keep origins.
const TWIN = Symbol("render with origins");

const twinOf = (contextable: Contextable): Render | undefined =>
  typeof contextable === "function" ? (contextable as { [TWIN]?: Render })[TWIN] : undefined;

export function tracedStatements(render: Render): Contextable {
  return Object.assign((context: Context) => render(context).map(({ text }) => text), { [TWIN]: render });
}

export function tracedStatement(render: Render): Contextable {
  return Object.assign((context: Context) => render(context)[0]?.text, { [TWIN]: render });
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

/** Text that has no origins of its own is put down to `site`. */
export function statementsFrom(contextable: Contextable, context: Context, site: Site): readonly Sql[] {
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
