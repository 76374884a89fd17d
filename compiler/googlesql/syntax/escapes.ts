import type { Token } from "./lexer.js";
import type { Parser } from "./parser.js";

const SIMPLE_ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
  "?": "?",
  '"': '"',
  "'": "'",
  "`": "`",
};

const ESCAPE = /\\(?:[0-3][0-7]{2}|[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/g;
const OPENING = /^([a-z]*)('''|"""|.)/i;
const LAST_CODE_POINT = 0x10ffff;

const isSurrogate = (code: number): boolean => code >= 0xd800 && code <= 0xdfff;

function characterFor(escape: string, inBytes: boolean): string | undefined {
  const letter = escape.charAt(1);
  if (escape.length === 2) return SIMPLE_ESCAPES[letter];
  if (inBytes && letter.toLowerCase() === "u") return undefined;
  const code = /\d/.test(letter) ? parseInt(escape.slice(1), 8) : parseInt(escape.slice(2), 16);
  return isSurrogate(code) || code > LAST_CODE_POINT ? undefined : String.fromCodePoint(code);
}

/** Nearly every string and quoted name has single quote marks, and no prefix or escape. */
const IS_PLAIN = /^['"`][^'"`\\\r]*['"`]$/;

/** What a string, bytes or quoted name stands for. Bytes come as one character each. */
export function unquote(parser: Parser, token: Token): string {
  if (IS_PLAIN.test(token.text)) return token.text.slice(1, -1);
  const [opening = "", prefix = "", quote = ""] = OPENING.exec(token.text) ?? [];
  const inBytes = token.kind === "bytes";
  const written = token.text.slice(opening.length, -quote.length).replace(/\r\n?/g, "\n");
  const body = inBytes ? Buffer.from(written).toString("latin1") : written;
  if (/r/i.test(prefix)) return body;
  return body.replace(ESCAPE, (escape) => {
    const character = characterFor(escape, inBytes);
    if (character !== undefined) return character;
    parser.report({
      message: `${escape.trimEnd()} is not a valid escape sequence.`,
      hint: "Write \\\\ for a backslash, or put r before the quote, as in r'\\d+'.",
      range: token,
    });
    return escape;
  });
}
