// What a rename adds to a config. A table that stores history is told its former name, or that of its column, so that
// the next run keeps its rows. A load is told the header that its files still have.

import type { Site } from "../../base/diagnostic.js";
import { encloses } from "../../base/source.js";
import { RELATED } from "../../dataform/actions/assertions.js";
import { sourceIn } from "../../dataform/project/files.js";
import type { Token } from "../../dataform/sqlx/javascript.js";
import {
  appendProperty,
  configBlockOf,
  insert,
  objectAt,
  objectIn,
  propertyOf,
  takeUntil,
  wrapValue,
  type FileEdit,
  type ObjectLiteral,
} from "../../dataform/sqlx/object-literal.js";
import { codeOf, valueOf } from "../../dataform/sqlx/regions.js";
import { nameOfToken, tokenize } from "../../googlesql/syntax/index.js";
import { growsByQuery } from "../../lower/index.js";
import { writtenName, type Action } from "../../model/action.js";
import { placeOfSite, refuse, type Names } from "./edits.js";
import type { LocatedEdit } from "./locate.js";
import type { CheckedProject } from "./project.js";

const RENAMED_FROM = "renamedFrom";

/** Its rows cannot be made again from its SQL or its files. */
function storesHistory(action: Action): boolean {
  return growsByQuery(action) || action.kind === "source" || (action.kind === "load" && action.source.append === true);
}

export function formerTableEdits(project: CheckedProject, action: Action, { from, to }: Names): FileEdit[] {
  return storesHistory(action) ? addNames(configOf(project, action), { [RENAMED_FROM]: from }, to) : [];
}

export function formerColumnEdits(
  project: CheckedProject,
  action: Action,
  located: readonly LocatedEdit[],
  { from, to }: Names,
): FileEdit[] {
  const added = {
    ...(action.kind === "load" && { headers: from }),
    ...(storesHistory(action) && { [RENAMED_FROM]: from }),
  };
  if (Object.keys(added).length === 0) return [];
  const keyOf = (role: string): Site | undefined =>
    located.find(({ fragment }) => fragment.action === action && fragment.role === role)?.inFile;
  const [field, note] = [keyOf("field"), keyOf("note")];
  const key = field ?? note;
  if (key) return extendValue(key, field ? "type" : "description", added, to);
  const config = configOf(project, action);
  const entry = `${to}: { ${spellEntries(added)} }`;
  const columns = propertyOf(config, "columns");
  if (!columns && action.columns.length > 0) {
    const message = `This column needs ${Object.keys(added).join(" and ")}, but the config's columns are not written out here.`;
    refuse(message, action.place, "Give the config a columns key of its own first.");
  }
  if (!columns) return [appendProperty(config, `columns: { ${entry} }`)];
  const object = objectIn(config.file, columns.value);
  return object ? [appendProperty(object, entry)] : wrapValue(config.file, columns, "{ ...", `, ${entry} }`);
}

/** The edits in the files. A relationship whose `column` serves both tables gets `toColumn` when only one is renamed. */
export function withRelationships(located: readonly LocatedEdit[]): FileEdit[] {
  const isOfOther = ({ fragment, edit }: LocatedEdit): boolean =>
    fragment.sql.text.endsWith(`${RELATED}.`, edit.token.start);
  return located.flatMap((one) => {
    const { fragment, inFile } = one;
    const { file, range } = inFile;
    if (fragment.action.kind !== "assertion" || !fragment.action.related) return [inFile];
    const tokens = codeOf(file);
    const key = tokens.findLastIndex(({ start }, at) => start < range.start && tokens[at + 1]?.text === ":");
    const object = objectAt(
      file,
      tokens,
      tokens.findLastIndex(
        ({ text }, at) => at < key && text === "{" && takeUntil(tokens, at + 1).includes(tokens[key] as Token),
      ),
    );
    const value = propertyOf(object, "column")?.value ?? [];
    const [start = 0, end = 0] = [value[0]?.start, value.at(-1)?.end];
    const twins = located.filter((other) => other.fragment === fragment && other.inFile.range.start === range.start);
    const isShared =
      encloses({ start, end }, range) && !propertyOf(object, "toColumn") && namesOtherSide(value, fragment.sql.text);
    if (!isShared || twins.some((other) => isOfOther(other) !== isOfOther(one))) return [inFile];
    if (!isOfOther(one)) return [inFile, insert(file, end, `, toColumn: ${file.text.slice(start, end)}`)];
    return [
      insert(
        file,
        end,
        `, toColumn: ${file.text.slice(start, range.start)}${inFile.text}${file.text.slice(range.end, end)}`,
      ),
    ];
  });
}

/** Whether the assertion looks in the other table for these same columns. A foreign key may look for its primary key. */
function namesOtherSide(columns: readonly Token[], sql: string): boolean {
  const names = columns.map((token) => valueOf(token).split(".")[0]);
  return tokenize(sql).every(
    (token, at, tokens) =>
      tokens[at - 2]?.text !== RELATED || tokens[at - 1]?.text !== "." || names.includes(nameOfToken(token)),
  );
}

const spellEntries = (entries: Readonly<Record<string, string>>): string =>
  Object.entries(entries)
    .map(([key, name]) => `${key}: ${JSON.stringify(name)}`)
    .join(", ");

/** The action's config block, or the object that the call which defines it is given. */
function findConfig({ files }: CheckedProject, action: Action): ObjectLiteral | undefined {
  const file = sourceIn(files, action.place.file);
  if (!file) return undefined;
  const block = configBlockOf(file);
  if (block) return block;
  const tokens = codeOf(file);
  const name = tokens.findIndex(
    (token, at) =>
      token.kind === "string" &&
      valueOf(token) === writtenName(action) &&
      tokens[at + 1]?.text === "," &&
      tokens[at + 2]?.text === "{",
  );
  return name < 0 ? undefined : objectAt(file, tokens, name + 2);
}

function configOf(project: CheckedProject, action: Action): ObjectLiteral {
  const message = `${writtenName(action)} stores history, but its config is not written out, so ${RENAMED_FROM} cannot be added.`;
  return findConfig(project, action) ?? refuse(message, action.place, "Rename it by hand.");
}

/** Adds each name under its key, beside any that are there. The `current` name gives way, as after renaming back. */
function addNames(object: ObjectLiteral, names: Readonly<Record<string, string>>, current: string): FileEdit[] {
  const absent = Object.entries(names).filter(([key]) => !propertyOf(object, key));
  const extended = Object.entries(names).flatMap(([key, name]) => {
    const property = propertyOf(object, key);
    if (!property) return [];
    const { value } = property;
    if (value.some((token) => token.kind === "string" && valueOf(token) === name)) return [];
    const quoted = JSON.stringify(name);
    const stale = value.find((token) => token.kind === "string" && valueOf(token) === current);
    if (stale) return [{ file: object.file, range: stale, text: quoted }];
    if (value[0]?.text === "[") return [insert(object.file, value[0].end, `${quoted}, `)];
    const isOneName = value.length === 1 && value[0]?.kind === "string";
    return wrapValue(object.file, property, `[${quoted}, `, isOneName ? "]" : "].flat()");
  });
  return absent.length > 0 ? [...extended, appendProperty(object, spellEntries(Object.fromEntries(absent)))] : extended;
}

/** Adds to the value of the key at `site`. A text becomes an object that has it under `textKey`. */
function extendValue(
  site: Site,
  textKey: string,
  names: Readonly<Record<string, string>>,
  current: string,
): FileEdit[] {
  const { file, range } = site;
  const tokens = codeOf(file);
  const colon = tokens.findIndex(({ start }) => start >= range.end && file.text[start] !== file.text[range.start - 1]);
  const value = tokens[colon]?.text === ":" ? takeUntil(tokens, colon + 1, ",") : [];
  if (value[0]?.text === "{") return addNames(objectAt(file, value, 0), names, current);
  if (value[0]?.kind === "string" || value[0]?.kind === "template")
    return wrapValue(
      file,
      { start: range.start, end: value.at(-1)?.end ?? 0, value },
      `{ ${textKey}: `,
      `, ${spellEntries(names)} }`,
    );
  const message = `This column needs ${Object.keys(names).join(" and ")}, but what its config says is not written out here.`;
  return refuse(message, placeOfSite(site), `Write it as { ${textKey}: ... } first.`);
}
