import type { Range } from "../../base/source.js";
import { tokenize, type Token } from "./lexer.js";
import type { Invalid } from "./tree/index.js";

/** How deep expressions, queries, types and blocks may nest. Later stages recurse over the tree too. */
export const NESTING_LIMIT = 200;

/** Further mistakes in one script help nobody. */
const MOST_PROBLEMS = 100;

export class TooDeep extends Error {}

const OPENER_OF: Readonly<Record<string, string>> = { ")": "(", "]": "[" };

/** For each opening bracket, the index of the token that closes it; 0 if none does. */
function matchBrackets(tokens: readonly Token[]): number[] {
  const partners = tokens.map(() => 0);
  const open: number[] = [];
  tokens.forEach(({ key }, index) => {
    if (key === "(" || key === "[") open.push(index);
    else if (key === ";") open.length = 0;
    else if (key === ")" || key === "]") {
      const opener = open.at(-1);
      if (opener === undefined || tokens[opener]?.key !== OPENER_OF[key]) return;
      partners[opener] = index;
      open.pop();
    }
  });
  return partners;
}

/**
 * A position in the tokens. Nothing here throws on a mistake: the rule notes it, leaves the token for an enclosing
 * rule, and goes on. Only the first mistake of a statement is kept, as the rest are mostly its echoes.
 */
export class Parser {
  readonly problems: SyntaxProblem[] = [];
  token: Token;
  /** How many `?` have been read. */
  positionalParameters = 0;
  private readonly tokens: Token[];
  private readonly partners: readonly number[];
  private readonly endToken: Token;
  private index = 0;
  private previousEnd = 0;
  private depth = 0;
  private recovering = false;

  constructor(text: string) {
    this.tokens = tokenize(text);
    this.partners = matchBrackets(this.tokens);
    const end = this.tokens.at(-1)?.end ?? 0;
    this.endToken = { kind: "end", text: "", key: "", start: end, end };
    this.token = this.peek(0);
  }

  peek(ahead = 1): Token {
    return this.tokens[this.index + ahead] ?? this.endToken;
  }

  /** How far ahead the token stands that follows the brackets opening `ahead` of here; undefined if they never close. */
  pastBrackets(ahead: number): number | undefined {
    const partner = this.partners[this.index + ahead];
    return partner ? partner + 1 - this.index : undefined;
  }

  next(): Token {
    const { token } = this;
    if (token.kind === "end") return token;
    this.previousEnd = token.end;
    this.index += 1;
    this.token = this.peek(0);
    return token;
  }

  /** Takes the first character of a symbol, for the `>>` that closes two types. */
  splitSymbol(): void {
    const { text, start, end } = this.token;
    const rest = text.slice(1);
    this.token = this.tokens[this.index] = { kind: "symbol", text: rest, key: rest, start: start + 1, end };
    this.previousEnd = start + 1;
  }

  at(key: string): boolean {
    return this.token.key === key;
  }

  atAll(...keys: readonly string[]): boolean {
    return keys.every((key, ahead) => this.peek(ahead).key === key);
  }

  atStatementEnd(): boolean {
    return this.token.kind === "end" || this.token.key === ";";
  }

  /** True when no space or comment comes before the current token. */
  touchesPrevious(): boolean {
    return this.token.kind !== "end" && this.token.start === this.previousEnd;
  }

  accept(key: string): boolean {
    if (this.token.key !== key) return false;
    this.next();
    return true;
  }

  /** Takes all of the keys in a row, or none. */
  acceptAll(...keys: readonly string[]): boolean {
    if (!this.atAll(...keys)) return false;
    keys.forEach(() => this.next());
    return true;
  }

  acceptOneOf<const Key extends string>(...keys: readonly Key[]): Key | undefined {
    return keys.find((key) => this.accept(key));
  }

  /** Takes a phrase if its first word is there; the other words must then follow. */
  acceptPhrase(first: string, ...rest: readonly string[]): boolean {
    if (!this.accept(first)) return false;
    this.expect(...rest);
    return true;
  }

  expect(...keys: readonly string[]): void {
    for (const key of keys) {
      if (!this.accept(key)) this.expected(/^\w/.test(key) ? key : `"${key}"`);
    }
  }

  /** Gives the first key in place of a missing one. */
  expectOneOf<const Key extends string>(first: Key, ...others: readonly Key[]): Key {
    const found = this.acceptOneOf(first, ...others);
    if (!found) this.expected(`${[first, ...others.slice(0, -1)].join(", ")} or ${others.at(-1)}`);
    return found ?? first;
  }

  expected(wanted: string): Invalid {
    if (!this.recovering) this.report(unexpectedToken(wanted, this.token));
    return { kind: "invalid", range: this.gap() };
  }

  report(problem: SyntaxProblem): void {
    if (!this.recovering) this.problems.push(problem);
    this.recovering = true;
  }

  /** Starts to keep mistakes again, at the start of a statement. */
  resume(): void {
    this.recovering = this.problems.length >= MOST_PROBLEMS;
  }

  /** From `start` to the end of the last token taken. */
  rangeFrom(start: number): Range {
    return start < this.previousEnd ? { start, end: this.previousEnd } : this.gap();
  }

  /** The empty range where something is missing. */
  gap(): Range {
    return { start: this.previousEnd, end: this.previousEnd };
  }

  /** Passes one token, or a whole pair of brackets. */
  skip(): void {
    if (this.token.kind === "error") this.expected("more SQL");
    const count = this.pastBrackets(0) ?? 1;
    for (let taken = 0; taken < count; taken += 1) this.next();
  }

  /** Reads `item`s with commas between. With `endsList`, a last comma is allowed where that holds after it. */
  list<T>(item: (parser: Parser) => T, endsList?: (parser: Parser) => boolean): T[] {
    const items = [item(this)];
    while (this.accept(",") && !endsList?.(this)) items.push(item(this));
    return items;
  }

  /** Reads `inside` between brackets. Whatever goes wrong there, reading goes on after the closing one. */
  bracketed<T>(inside: (parser: Parser) => T, open = "(", close = ")"): T {
    const closeIndex = this.at(open) ? (this.partners[this.index] ?? 0) : 0;
    this.expect(open);
    const result = inside(this);
    if (this.index < closeIndex) this.expected(`"${close}"`);
    while (this.index < closeIndex) this.next();
    this.expect(close);
    return result;
  }

  /** `(a, b)`, with at least one item. */
  bracketedList<T>(item: (parser: Parser) => T): T[] {
    return this.bracketed(() => this.list(item));
  }

  /** `(a, b)` or `()`. */
  bracketedItems<T>(item: (parser: Parser) => T): T[] {
    return this.bracketed(() => (this.at(")") ? [] : this.list(item)));
  }

  /** Reads one level down. Any `deepen` on the way is undone afterwards. */
  nested<T>(rule: (parser: Parser) => T): T {
    const { depth } = this;
    this.deepen();
    const result = rule(this);
    this.depth = depth;
    return result;
  }

  /** For a loop that wraps its result in one more node each time round. */
  deepen(): void {
    this.depth += 1;
    if (this.depth > NESTING_LIMIT) throw new TooDeep();
  }
}

export interface SyntaxProblem {
  readonly message: string;
  readonly hint?: string;
  readonly range: Range;
}

const LONGEST_QUOTATION = 30;

function describe({ kind, text, key }: Token): string {
  if (kind === "end") return "the end of the SQL";
  if (kind === "keyword") return `the keyword ${key}`;
  const [firstLine = ""] = text.split(/[\r\n]/, 1);
  const shown =
    firstLine === text && text.length <= LONGEST_QUOTATION ? text : `${firstLine.slice(0, LONGEST_QUOTATION)}...`;
  return kind === "string" || kind === "bytes" || kind === "quoted" ? shown : `"${shown}"`;
}

function lexicalProblem(token: Token): SyntaxProblem {
  const { text } = token;
  if (text.startsWith("/*")) return { message: "This comment is never closed.", hint: "End it with */.", range: token };
  if (text.startsWith("`")) {
    return { message: "This name is never closed.", hint: "End it with a backtick, on the same line.", range: token };
  }
  if (/['"]/.test(text)) {
    const hint = "End it with the quotes that began it. Only a string in triple quotes may span lines.";
    return { message: "This string is never closed.", hint, range: token };
  }
  const hint = text === "%" ? "For a remainder, write MOD(x, y)." : undefined;
  return { message: `The character ${JSON.stringify(text)} has no meaning in SQL.`, hint, range: token };
}

function hintFor(wanted: string, found: Token): string | undefined {
  if (wanted === "a name" && found.kind === "keyword") {
    return `To use ${found.key} as a name, put it in backticks: \`${found.text}\`.`;
  }
  if (found.key === "$") return "A ${...} is filled in only in the SQL of a .sqlx file, or in a JavaScript template.";
  if (found.key === ":") return "To change a value's type, write CAST(value AS type).";
  return undefined;
}

function unexpectedToken(wanted: string, found: Token): SyntaxProblem {
  if (found.kind === "error") return lexicalProblem(found);
  return { message: `Expected ${wanted}, but found ${describe(found)}.`, hint: hintFor(wanted, found), range: found };
}
