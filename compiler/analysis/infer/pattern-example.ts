// A text that a pattern matches, so that made-up rows get past LIKE and regular expressions.

/** Tried in turn against a character class. Digits come first, since what is extracted is often cast to a number. */
const SAMPLE_CHARACTERS = [..."1aA_-. /:@"];
const LONGEST_REPEAT = 64;

const TOKEN =
  /\\[pP]\{\w+\}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?P?<\w+>|\(\?[a-zU-]*[:)]|\{\d+,?\d*\}\??|[*+?]\??|./gsu;

export function likeExample(pattern: string): string {
  return pattern.replace(/\\(.)|[%_]/gs, (match, escaped?: string) => escaped ?? (match === "_" ? "_" : ""));
}

/** Takes the first of each choice, and as few repeats as are allowed. */
export function regexpExample(pattern: string): string {
  const newGroup = (): { pieces: string[]; isChosen: boolean } => ({ pieces: [], isChosen: false });
  const enclosing: ReturnType<typeof newGroup>[] = [];
  let group = newGroup();
  for (const token of pattern.match(TOKEN) ?? []) {
    if (token.startsWith("(")) {
      if (token.endsWith(")")) continue;
      enclosing.push(group);
      group = newGroup();
    } else if (token === ")") {
      const text = group.pieces.join("");
      group = enclosing.pop() ?? newGroup();
      if (!group.isChosen) group.pieces.push(text);
    } else if (token === "|") {
      group.isChosen = true;
    } else if (!group.isChosen) {
      const repeats = leastRepeats(token);
      const piece = repeats === undefined ? characterFor(token) : (group.pieces.pop() ?? "");
      group.pieces.push(piece.slice(0, LONGEST_REPEAT * 4).repeat(repeats ?? 1));
    }
  }
  return group.pieces.join("");
}

function leastRepeats(token: string): number | undefined {
  if (/^[*?]/.test(token)) return 0;
  if (token.startsWith("+")) return 1;
  return /^\{\d/.test(token) ? Math.min(parseInt(token.slice(1), 10), LONGEST_REPEAT) : undefined;
}

function characterFor(token: string): string {
  if (/^(\^|\$|\\[bBAz])$/.test(token)) return "";
  if (/^\\\W$/.test(token)) return token.slice(1);
  if (token === "." || !/^[\\[]./s.test(token)) return token;
  try {
    const matcher = new RegExp(token, /^\\p/i.test(token) ? "u" : "");
    return [...SAMPLE_CHARACTERS, ...token, "\n", "\t"].find((character) => matcher.test(character)) ?? "a";
  } catch {
    // RE2 has classes that JavaScript lacks, and most of them hold letters.
    return "a";
  }
}
