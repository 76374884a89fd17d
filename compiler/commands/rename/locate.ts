// Finds where a token of compiled SQL is written. Text outside `${}` knows its place. For what JavaScript gave, the
// project is compiled once more with a numbered mark after each occurrence of the word in its strings, or in its keys:
// the mark that arrives at the token tells which occurrence it is. A mark may break the code, such as one on a key that
// is read elsewhere, and then each half of the occurrences is tried by itself.

import type { Site } from "../../base/diagnostic.js";
import type { SourceFile } from "../../base/source.js";
import { placeInSql, writtenSite, type Sql } from "../../base/sql.js";
import { sourceIn } from "../../dataform/project/files.js";
import { SOURCE_FOLDERS } from "../../dataform/project/layout.js";
import type { FileEdit } from "../../dataform/sqlx/object-literal.js";
import { codeOf, isScript } from "../../dataform/sqlx/regions.js";
import { fold } from "../../googlesql/analysis/names.js";
import { nameOfToken, tokenize } from "../../googlesql/syntax/index.js";
import { placeOfSite, refuse, withChanges, wordPattern, type Names } from "./edits.js";
import { fragmentsOf, type Fragment } from "./fragments.js";
import type { CheckedProject } from "./project.js";
import type { NameEdit } from "./script.js";

const MARK = "_sqlxc_mark_";
/** Code may read these, as it does a list of columns. */
const DATA_FILE = /\.(?:json|ya?ml)$/;
/** Each try is a whole compile. */
const MOST_TRIES = 24;

export interface FragmentEdit {
  readonly fragment: Fragment;
  readonly edit: NameEdit;
}

export interface LocatedEdit extends FragmentEdit {
  readonly inFile: FileEdit;
}

/** Throws a `UserError` for a token that is written nowhere as a whole. */
export function locateEdits(project: CheckedProject, wanted: readonly FragmentEdit[], names: Names): LocatedEdit[] {
  const generated = wanted.filter(({ fragment, edit }) => !writtenSite(fragment.sql, edit.token));
  const found = findByMarks(project, generated, names.from);
  return wanted.map((one) => {
    const { fragment, edit } = one;
    const written = writtenSite(fragment.sql, edit.range);
    if (written) return { ...one, inFile: { ...written, text: edit.text } };
    const site = found.get(one);
    if (site) return { ...one, inFile: editInCode(site, edit, names) };
    const message = `Here ${names.from} comes from JavaScript, and is not written as a word that can be changed.`;
    return refuse(message, placeInSql(fragment.sql, edit.token), "Write the name out first, or rename it by hand.");
  });
}

/** The site is the bare word, since backticks around it are escaped in a template, or are added by other code. */
function editInCode(site: Site, { kind, token, text }: NameEdit, { to }: Names): FileEdit {
  const { file, range } = site;
  if (kind === "rename") return { ...site, text: to };
  if (token.kind === "quoted")
    refuse("This alias is quoted in JavaScript, and must be changed by hand.", placeOfSite(site));
  if (kind === "addAlias") return { ...site, text };
  const start = file.text.slice(0, range.start).trimEnd().replace(/\sAS$/i, "").trimEnd().length;
  return { file, range: { start, end: range.end }, text: "" };
}

function findByMarks(project: CheckedProject, wanted: readonly FragmentEdit[], word: string): Map<FragmentEdit, Site> {
  const found = new Map<FragmentEdit, Site>();
  if (wanted.length === 0) return found;
  const shared = SOURCE_FOLDERS.flatMap((folder) => project.files.list(folder)).filter(
    (path) => isScript(path) || DATA_FILE.test(path),
  );
  const paths = new Set([...wanted.map(({ fragment }) => fragment.action.place.file), ...shared]);
  const files = [...paths].flatMap((path) => sourceIn(project.files, path) ?? []);
  const queue = [textsIn, keysIn]
    .map((search) => files.flatMap((file) => search(file, word)))
    .filter(({ length }) => length > 0);
  const wordsIn = ({ text }: Sql): { start: number; mark?: string }[] =>
    tokenize(text).flatMap((token) => {
      const [name = "", mark] = nameOfToken(token)?.split(MARK) ?? [];
      return fold(name) === fold(word) ? [{ start: token.start, mark }] : [];
    });

  for (
    let tries = 0, sites = queue.shift();
    sites && tries < MOST_TRIES && found.size < wanted.length;
    tries++, sites = queue.shift()
  ) {
    const edits = sites.map(({ file, range: { end } }, index) => ({
      file,
      range: { start: end, end },
      text: MARK + String(index),
    }));
    const marked = fragmentsOf(project.compile(withChanges(project.files, { edits })));
    let isBroken = false;
    for (const one of wanted.filter((unfound) => !found.has(unfound))) {
      const twin = marked.get(one.fragment.key);
      const [before, after] = [wordsIn(one.fragment.sql), twin ? wordsIn(twin.sql) : []];
      const site = sites[Number(after[before.findIndex(({ start }) => start === one.edit.token.start)]?.mark)];
      if (before.length !== after.length) isBroken = true;
      else if (site) found.set(one, site);
    }
    const half = Math.floor(sites.length / 2);
    if (isBroken && half > 0) queue.push(sites.slice(0, half), sites.slice(half));
  }
  return found;
}

/** The word in the file's strings and templates. All of a file that is no JavaScript, such as actions.yaml, is text. */
function textsIn(file: SourceFile, word: string): Site[] {
  const pattern = wordPattern(word);
  if (file.text.search(pattern) < 0) return [];
  const texts = DATA_FILE.test(file.path)
    ? [{ text: file.text, start: 0 }]
    : codeOf(file).filter(({ kind }) => kind === "string" || kind === "template");
  return texts.flatMap(({ text, start }) =>
    [...text.matchAll(pattern)].map(({ index }) => ({
      file,
      range: { start: start + index, end: start + index + word.length },
    })),
  );
}

/** The word as a key, but not at the top of a config block, where it is no column's name. */
function keysIn(file: SourceFile, word: string): Site[] {
  if (file.text.search(wordPattern(word)) < 0) return [];
  let depth = Number(isScript(file.path));
  return codeOf(file)
    .filter(({ kind, text }, at, tokens) => {
      if (kind === "symbol") depth += Number(text === "{") - Number(text === "}");
      const isKey = tokens[at + 1]?.text === ":" && ["{", ","].includes(tokens[at - 1]?.text ?? "");
      return kind === "name" && depth > 0 && isKey && fold(text) === fold(word);
    })
    .map((range) => ({ file, range }));
}
