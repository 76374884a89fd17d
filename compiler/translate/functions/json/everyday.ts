// Most JSON text is already spelled as BigQuery stores it, but for white space and the order of keys. This reader copies
// such text piece by piece without making values of it, which is several times quicker. It gives up on anything else,
// and on every mistake, so that `normaliseJson` stays the one judge of those.

import { JSON_NESTING_LIMIT } from "../../../base/json.js";

/** A word, or a number that is stored as it is written if it is not too long. */
const PLAIN_WORD = /true|false|null|-?(?:[1-9]\d*(?:\.\d*[1-9])?|0\.0{0,3}[1-9](?:\d*[1-9])?)|0/y;

/** A double gives back any fifteen digits. */
const LONGEST_NUMBER = 15;

const [QUOTE, BACKSLASH, SPACE, COMMA, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Array.from(
  '"\\ ,:[]{}',
  (mark) => mark.charCodeAt(0),
) as [number, number, number, number, number, number, number, number, number];

/** Below this, JavaScript orders text by its code points. */
const FIRST_SURROGATE = 0xd800;

/** Members are put in order by insertion, which would be slow for more than these. */
const MOST_MEMBERS = 200;

/** What `normaliseJson` gives, or undefined for text that is not everyday JSON. */
export function normaliseEverydayJson(text: string): string | undefined {
  const reader = new EverydayReader(text);
  const value = reader.value(0);
  return Number.isNaN(reader.peek()) ? value : undefined;
}

class EverydayReader {
  private offset = 0;

  constructor(private readonly text: string) {}

  value(depth: number): string | undefined {
    if (depth === JSON_NESTING_LIMIT) return undefined;
    if (this.peek() === QUOTE) return this.string();
    if (this.take(OPEN_OBJECT)) return this.object(depth + 1);
    if (this.take(OPEN_ARRAY)) return this.array(depth + 1);
    const start = (PLAIN_WORD.lastIndex = this.offset);
    if (!PLAIN_WORD.test(this.text) || PLAIN_WORD.lastIndex - start > LONGEST_NUMBER) return undefined;
    this.offset = PLAIN_WORD.lastIndex;
    return this.text.slice(start, this.offset);
  }

  /** The code of the next character that is no white space, or NaN at the end. */
  peek(): number {
    let next = this.text.charCodeAt(this.offset);
    while (next === SPACE || (next < SPACE && "\t\n\r".includes(String.fromCharCode(next)))) {
      next = this.text.charCodeAt(++this.offset);
    }
    return next;
  }

  private array(depth: number): string | undefined {
    if (this.take(CLOSE_ARRAY)) return "[]";
    let elements = "";
    do {
      const element = this.value(depth);
      if (element === undefined) return undefined;
      elements += elements ? `,${element}` : element;
    } while (this.take(COMMA));
    return this.take(CLOSE_ARRAY) ? `[${elements}]` : undefined;
  }

  private object(depth: number): string | undefined {
    if (this.take(CLOSE_OBJECT)) return "{}";
    const members: { readonly key: string; readonly text: string }[] = [];
    do {
      const quoted = this.peek() === QUOTE ? this.string() : undefined;
      const value = quoted && this.take(COLON) ? this.value(depth) : undefined;
      if (!quoted || value === undefined || members.length === MOST_MEMBERS) return undefined;
      const key = quoted.slice(1, -1);
      let place = members.length;
      for (let before; place > 0 && (before = members[place - 1]) && before.key >= key; place--) {
        if (before.key === key) return undefined;
        members[place] = before;
      }
      members[place] = { key, text: `${quoted}:${value}` };
    } while (this.take(COMMA));
    let joined = "";
    for (const { text } of members) joined += joined ? `,${text}` : text;
    return this.take(CLOSE_OBJECT) ? `{${joined}}` : undefined;
  }

  private string(): string | undefined {
    const { text, offset: start } = this;
    let end = start + 1;
    for (let next = text.charCodeAt(end); next !== QUOTE; next = text.charCodeAt(++end)) {
      if (!(next >= SPACE && next < FIRST_SURROGATE) || next === BACKSLASH) return undefined;
    }
    this.offset = end + 1;
    return text.slice(start, this.offset);
  }

  private take(mark: number): boolean {
    if (this.peek() !== mark) return false;
    this.offset++;
    return true;
  }
}
