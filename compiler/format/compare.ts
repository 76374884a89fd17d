import type { Diagnostic } from "../base/diagnostic.js";
import type { SourceFile } from "../base/source.js";
import { compileProject } from "../dataform/compile.js";
import { overlayFiles, type ProjectFiles } from "../dataform/project/files.js";
import { tokenize, wordSet } from "../googlesql/syntax/lexer.js";
import type { Action } from "../model/action.js";
import { codeOf, meaningOfCode } from "./javascript.js";
import { leftAlone } from "./left-alone.js";
import { linesOf } from "./sql/holes.js";
import type { SqlToken } from "./sql/tokens.js";
import { sectionsOf, type Section } from "./sqlx.js";

/** Not reserved, but put in upper case where only a keyword can stand. No other word's case may change. */
const STATEMENT_WORDS = wordSet(`
  ALTER ASSERT BEGIN BREAK CALL CLUSTER COMMIT CONTINUE DECLARE DELETE DO DROP ELSEIF ERROR EXCEPTION EXECUTE EXTERNAL
  FUNCTION GRANT IMMEDIATE INSERT LEAVE LOOP MATCHED MATERIALIZED NAME OFFSET OPTIONS PROCEDURE RAISE REPEAT REPLACE RETURN
  REVOKE ROLLBACK ROW SCHEMA SOURCE TABLE TARGET TEMP TEMPORARY TRANSACTION TRUNCATE UNTIL UPDATE VALUE VALUES VIEW WHILE`);

/** All of a .sqlx file that formatting must not change, as text to compare. */
export async function meaningOfSections(file: SourceFile, sections: readonly Section[]): Promise<string> {
  const meanings: unknown[] = [];
  for (const section of sections) meanings.push([section.kind, await meaningOf(file, section)]);
  return JSON.stringify(meanings);
}

async function meaningOf(file: SourceFile, section: Section): Promise<unknown> {
  if (section.kind === "sql") return meaningOfSql(section.tokens);
  if (section.kind === "separator") return undefined;
  if ("nodes" in section) return [section.labels, await meaningOfSections(file, sectionsOf(file, section.nodes))];
  return meaningOfCode(codeOf(file, section), file);
}

/** Comments are listed apart from the code, since a comma may move past one. */
function meaningOfSql(tokens: readonly SqlToken[]): string[][] {
  const code = tokens.filter(({ kind }) => kind !== "comment");
  const spellings = code.map((token, index) => {
    const { kind, key } = token;
    const isKeyword =
      kind === "keyword" || STATEMENT_WORDS.has(key) || (kind === "word" && key && code[index - 1]?.key === "|>");
    return isKeyword
      ? key
      : linesOf(token)
          .map(({ text }) => text)
          .join("\n");
  });
  return [spellings, tokens.flatMap(({ kind, text }) => (kind === "comment" ? text.trimEnd() : []))];
}

type Texts = Readonly<Record<string, string>>;

/**
 * A file's text does not show all: one `${}` may open a string that another closes. So this compiles the project with
 * and without the `formatted` texts, and tells of each .sqlx file whose SQL would then have other tokens.
 */
export function findAlteredSql(files: ProjectFiles, formatted: Texts): Diagnostic[] {
  const scripts = Object.fromEntries(Object.entries(formatted).filter(([path]) => !path.endsWith(".sqlx")));
  const paths = Object.keys(formatted).filter((path) => !(path in scripts));
  if (paths.length === 0) return [];
  const [before, after] = [compiledTokens(files, scripts), compiledTokens(files, formatted)];
  const differing = paths.filter((path) => before.get(path) !== after.get(path));
  if (differing.length === 0) return [];
  // SQL that holds the time or a random value differs from one compile to the next anyway.
  const again = compiledTokens(files, scripts);
  return differing
    .filter((path) => before.get(path) === again.get(path))
    .map((file) => leftAlone("its compiled SQL would change, as when a ${} puts it inside a string", { file }));
}

/** By the file that defines the actions. */
function compiledTokens(files: ProjectFiles, texts: Texts): Map<string, string> {
  const tokens = new Map<string, string>();
  for (const action of compileProject(overlayFiles(files, texts)).defined) {
    tokens.set(action.place.file, (tokens.get(action.place.file) ?? "") + spell(action));
  }
  return tokens;
}

/** The case of words is left out, as the file's own tokens have been compared for that. */
function spell(action: Action): string {
  return JSON.stringify(action, (key, value: unknown) => {
    if (key === "place") return undefined;
    if (typeof value !== "object" || value === null || !("origins" in value && "text" in value)) return value;
    // In a type, `> >` and `>>` are the same.
    return tokenize(String(value.text)).flatMap((token) => (token.key === ">>" ? [">", ">"] : token.key || token.text));
  });
}
