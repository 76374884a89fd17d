import type { Range, SourceFile } from "../../base/source.js";
import type { Statement } from "../../dataform/sqlx/split.js";
import { tokenize, type Token } from "../../googlesql/syntax/lexer.js";
import { leaveAlone } from "../left-alone.js";

/** Stands for each character of a `${}`, so that it reads as a name, or as part of the string or name around it. */
const HOLE_LETTER = "x";

/** These give a name, and nothing else. */
const NAMING_CALL = /^\$\{\s*(?:ctx\.)?(?:ref|resolve|self|name|schema|database)\((?:[^()`]|`[^`]*`)*\)\s*\}$/;
/** A string that ends inside an SQL comment, as in `${when(isDev, "--")}`. */
const OPEN_COMMENT = /(?:--|(?<!\w)#)[^\n"'`]{0,200}["'`]\s*[,:)}]/;

const BEFORE_TABLE = new Set(["FROM", "JOIN", "INTO", "TABLE", "VIEW", "SCHEMA", "UPDATE", "MERGE", "USING"]);
const PUNCTUATION = new Set([",", ";", "(", ")", "[", "]"]);
const TABLE_PATH = /\w+(?:[-.:$]\w+)+\*?/y;
const DASHED_PATH = /\w+(?:-\w+)+(?:[.:]\w*)+\*?/y;
const TYPES_WITH_ANGLES = new Set(["ARRAY", "STRUCT", "RANGE", "TABLE"]);

/** A token as the file has it, or a run of them that must keep touching, such as `my-project.sales.t_${year}`. */
export interface SqlToken extends Token {
  /** It holds a `${}` outside quotes. One that is `opaque` may stand for any SQL at all. */
  readonly hole?: "name" | "opaque";
  /** One of the angle brackets of a type. */
  readonly isAngle?: boolean;
}

/** The tokens of a stretch of SQL with holes, comments included. Their ranges are in the file. */
export function tokensOf(file: SourceFile, parts: Statement): SqlToken[] {
  const offset = parts[0]?.start ?? 0;
  const textOf = ({ start, end }: Range): string => file.text.slice(start, end);
  const masked = parts
    .map((part) => (part.kind === "hole" ? HOLE_LETTER.repeat(part.end - part.start) : textOf(part)))
    .join("");
  const holes = parts.filter(({ kind }) => kind === "hole");
  let nextHole = 0;
  const tokens = joinPaths(tokenize(masked, { comments: true }), masked).map((found): SqlToken => {
    const range = { start: found.start + offset, end: found.end + offset };
    const token = { ...found, ...range, text: textOf(range) };
    if (token.kind === "error" || token.key === "{" || token.key === "}") leaveAlone(file, whyUnreadable(token), token);
    const inside: string[] = [];
    for (let hole = holes[nextHole]; hole && hole.start < token.end; hole = holes[++nextHole])
      inside.push(textOf(hole));
    if (inside.length === 0 || ["string", "bytes", "quoted", "comment"].includes(token.kind)) return token;
    if (inside.some((hole) => OPEN_COMMENT.test(hole)) && /^[^\S\n]*\S/.test(file.text.slice(token.end))) {
      leaveAlone(file, "this ${} may turn the rest of its line into a comment", token);
    }
    return {
      ...token,
      kind: "word",
      key: "",
      hole: inside.every((hole) => NAMING_CALL.test(hole)) ? "name" : "opaque",
    };
  });
  return joinTouching(markAngles(tokens));
}

function whyUnreadable({ text }: Token): string {
  if (text.startsWith("/*")) return "this comment is never closed";
  return /['"`]/.test(text) ? "this quote is never closed" : `${text} has no meaning in SQL here`;
}

function joined(first: SqlToken, second: SqlToken): SqlToken {
  const hole = first.hole === "opaque" ? first.hole : (second.hole ?? first.hole);
  return { kind: "word", key: "", text: first.text + second.text, start: first.start, end: second.end, hole };
}

/** The dashes of `my-project.sales.orders` are no minus signs. `a-b.c` could be either, so it stays as it is too. */
function joinPaths(tokens: readonly Token[], text: string): Token[] {
  const result: Token[] = [];
  let pathEnd = 0;
  for (const token of tokens) {
    const previous = result.at(-1);
    if (previous && token.start < pathEnd) {
      result[result.length - 1] = joined(previous, token);
      continue;
    }
    // Only the first word of `a-b-c` is tried, which keeps the time linear.
    const startsName = (token.kind === "word" || token.kind === "keyword") && text.charAt(token.start - 1) !== "-";
    const pattern = BEFORE_TABLE.has(previous?.key ?? "") ? TABLE_PATH : DASHED_PATH;
    pattern.lastIndex = token.start;
    if (startsName && pattern.test(text)) pathEnd = pattern.lastIndex;
    result.push(token);
  }
  return result;
}

function markAngles(tokens: readonly SqlToken[]): SqlToken[] {
  let depth = 0;
  let previousKey = "";
  return tokens.flatMap((token): SqlToken[] => {
    if (token.kind === "comment") return [token];
    const opens = token.key === "<" && TYPES_WITH_ANGLES.has(previousKey);
    previousKey = token.key;
    if (opens) depth++;
    if (opens) return [{ ...token, isAngle: true }];
    if (!/^>+$/.test(token.key) || token.key.length > depth) return [token];
    depth -= token.key.length;
    return [...token.key].map((key, index) => ({
      ...token,
      key,
      text: key,
      start: token.start + index,
      end: token.start + index + 1,
      isAngle: true,
    }));
  });
}

/** A space beside a `${}` could cut a name or an operator in two, so what touches one keeps touching it. */
function joinTouching(tokens: readonly SqlToken[]): SqlToken[] {
  const result: SqlToken[] = [];
  for (const token of tokens) {
    let current = token;
    for (let previous = result.at(-1); previous && mustTouch(previous, current); previous = result.at(-1)) {
      current = joined(previous, current);
      result.pop();
    }
    result.push(current);
  }
  return result;
}

function mustTouch(first: SqlToken, second: SqlToken): boolean {
  const standsApart = ({ kind, key, isAngle }: SqlToken): boolean =>
    kind === "comment" || PUNCTUATION.has(key) || isAngle === true;
  if (first.end !== second.start || standsApart(first) || standsApart(second) || first.key.endsWith("=")) return false;
  if (first.hole || second.hole) return !(second.key.endsWith("=") && first.hole === "name");
  const isNumber = first.kind === "integer" || first.kind === "float";
  return (isNumber && second.kind === "word") || first.key === "@" || first.key === "$" || second.key === "$";
}
