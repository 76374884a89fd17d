import type { Expression } from "../../googlesql/typed/expression.js";
import type { Statement, Translator } from "../translator.js";

// A mark stands in the SQL for text that is not settled yet. No quoted name or string holds a NUL.
const MARK = /\0(\w+)\0/g;
const QUOTED = /'[^']*'|"[^"]*"/g;
const ENCLOSURE = /\blambda |\bTRY\(/i;
const RANDOM = /\b(?:random|uuid|uuidv4|gen_random_uuid|volatile_\w+)\(/;
const CHEAP =
  /^(?:CAST\(|struct_extract_at\(|least\()*(?:[a-z]\d+|\0v\d+\0)(?:, \d+\)|\)| AS (?:DOUBLE|BIGINT|DECIMAL\(38,9\))\))*$/;

/** Longer SQL is not repeated, or the text could double at each level of nesting. */
const LONGEST_REPEATED = 20_000;

export const markOf = (name: string): string => `\0${name}\0`;

export function replaceMarks(sql: string, replacement: (name: string) => string | undefined): string {
  return sql.replace(MARK, (mark, name: string) => replacement(name) ?? mark);
}

export function marksIn(sql: string): string[] {
  return Array.from(sql.matchAll(MARK), ([, name = ""]) => name);
}

/** The SQL with its strings and quoted names blanked out, so that what users wrote is not taken for code. */
export function withoutStrings(sql: string): string {
  return sql.replace(QUOTED, (text) => " ".repeat(text.length));
}

/** Whether a mark may be inside a lambda or a `TRY`, where no subquery may stand. */
export function hasEnclosedMark(sql: string): boolean {
  return (ENCLOSURE.exec(sql)?.index ?? Infinity) < sql.lastIndexOf("\0");
}

/** Whether the SQL draws random values, which `TRY` refuses and which must not be repeated. */
export function isRandom(sql: string): boolean {
  return RANDOM.test(sql) && RANDOM.test(withoutStrings(sql));
}

export function mayBeRepeated(sql: string): boolean {
  return sql.length <= LONGEST_REPEATED && !isRandom(sql);
}

/** Whether DuckDB holds that the SQL may give another result each time, as it does of `error()`. */
export function isVolatile(sql: string): boolean {
  return withoutStrings(sql).includes("error(") || isRandom(sql);
}

/** True for a column, a variable and the like, which cost nothing to repeat. */
export function isCheap(sql: string): boolean {
  return CHEAP.test(sql);
}

/** `body`, with each name standing for its value. */
export function bindAll(bindings: ReadonlyMap<string, string>, body: string): string {
  if (bindings.size === 0) return body;
  return `invoke(lambda ${[...bindings.keys()].join(", ")}: ${body}, ${[...bindings.values()].join(", ")})`;
}

export function markSubquery(statement: Statement, sql: string): string {
  const name = statement.fresh("s");
  statement.subqueries.set(name, sql);
  return markOf(name);
}

/** Puts each subquery in its mark's place or, if one may not stand there, binds them all around the expression. */
export function placeSubqueries({ subqueries }: Statement, sql: string): string {
  if (!sql.includes("\0")) return sql;
  if (!hasEnclosedMark(sql)) return replaceMarks(sql, (name) => subqueries.get(name));
  const lifted = new Map(marksIn(sql).map((name) => [name, subqueries.get(name) ?? ""]));
  return bindAll(
    lifted,
    replaceMarks(sql, (name) => name),
  );
}

/** SQL for an expression that is ready to stand in a clause. */
export function clauseSql(translator: Translator, expression: Expression): string {
  return placeSubqueries(translator, translator.expression(expression).sql);
}

/** Each lambda in another's body doubles DuckDB's time to plan it. At this depth that is about a second. */
export const MOST_NESTED_LAMBDAS = 16;

/** Up to this depth the time is too small to notice. */
export const CHEAP_NESTED_LAMBDAS = 4;

const TOKEN = /\blambda [^:]*:|[()[\]{},]/g;

/** How deeply the SQL's lambdas stand in each other's bodies. */
export function lambdaDepth(sql: string): number {
  const openedAt: number[] = [];
  let [brackets, deepest] = [0, 0];
  for (const [token] of withoutStrings(sql).matchAll(TOKEN)) {
    if (token.length > 1) {
      deepest = Math.max(deepest, openedAt.push(brackets));
    } else if ("([{".includes(token)) {
      brackets++;
    } else {
      // A body ends at a comma or a closing bracket of the call that holds it.
      if (openedAt.at(-1) === brackets) openedAt.pop();
      if (token !== ",") brackets--;
    }
  }
  return deepest;
}
