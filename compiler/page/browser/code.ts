import { html, type Child } from "./dom.js";

const KEYWORDS = `AGGREGATE ALL AND ARRAY AS ASC BETWEEN BY CASE CAST CREATE CROSS DECLARE DELETE DESC DISTINCT DROP ELSE END EXCEPT EXISTS EXTEND
  FALSE FROM FULL GROUP HAVING IF IN INNER INSERT INTERVAL INTO IS JOIN LEFT LIKE LIMIT MERGE NOT NULL ON OPTIONS OR ORDER
  OVER PARTITION QUALIFY RENAME REPLACE RIGHT SELECT SET STRUCT TABLE THEN TRUE UNION UNNEST UPDATE USING VIEW WHEN WHERE WITH`;

// Colour is only an aid to reading, and must suit SQL, SQLX and JavaScript alike, so this is no lexer.
const TOKENS = {
  comment: /(?:--|\/\/).*/,
  string: /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/,
  reference: /\$\{[^{}\n]*\}|`[^`\n]*`/,
  keyword: new RegExp(`\\b(?:${KEYWORDS.split(/\s+/).join("|")})\\b|^(?:config|js|pre_operations|post_operations)\\b`),
};
const ANY_TOKEN = new RegExp(
  Object.entries(TOKENS)
    .map(([kind, { source }]) => `(?<${kind}>${source})`)
    .join("|"),
  "gm",
);
/** Longer text is shown plain, since each token is an element. */
const MOST_COLOURED = 100_000;

export function coloured(text: string): Child {
  if (text.length > MOST_COLOURED) return text;
  const pieces: Child[] = [];
  let end = 0;
  for (const match of text.matchAll(ANY_TOKEN)) {
    const kind = Object.keys(TOKENS).find((name) => match.groups?.[name] !== undefined);
    pieces.push(text.slice(end, match.index), html("span", { class: kind }, match[0]));
    end = match.index + match[0].length;
  }
  return [pieces, text.slice(end)];
}

export const codeBlock = (text: string): HTMLElement =>
  html("pre", { tabindex: 0 }, html("code", {}, coloured(text.trimEnd())));
