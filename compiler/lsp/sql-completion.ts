// Completion in SQL. A marker word is put at the cursor, the file is compiled and analysed with it, and the names in
// scope where the analyser meets the marker are offered. That works through `${}` and in half-written queries.

import { CompletionItemKind, type CompletionItem } from "vscode-languageserver";
import type { CheckOptions } from "../analysis/index.js";
import type { Range } from "../base/source.js";
import { formatType, type Field, type SqlType } from "../base/types.js";
import { isSqlx } from "../dataform/project/layout.js";
import { withoutJavaScript } from "../dataform/sqlx/regions.js";
import type { Scope } from "../googlesql/analysis/index.js";
import { find, resolveName } from "../googlesql/analysis/lookup.js";
import { fold, type Entry, type Names } from "../googlesql/analysis/names.js";
import { FUNCTIONS } from "../googlesql/functions/index.js";
import { isDocumented } from "../googlesql/restrictions/functions.js";
import { RESERVED_WORDS, spellName, tokenize, type Token } from "../googlesql/syntax/index.js";
import type * as syntax from "../googlesql/syntax/tree/index.js";
import { writtenName, writtenTarget, type Action } from "../model/action.js";
import { describeFunction } from "./markdown.js";
import { datePartsAt } from "./signatures.js";
import { canBeRead, type Snapshot } from "./snapshot.js";
import { replaced, touches, wordAt, type Cursor } from "./text.js";

/** Put where the cursor is, it makes a half-written expression whole, and can be found again in the compiled SQL. */
const MARKER = "sqlxc_cursor";

const ENDS_OPERAND = new Set(["END", "NULL", "TRUE", "FALSE", "ASC", "DESC"]);

/** Editors list what sorts first on top. */
const RANK = { column: "1", table: "2", function: "3", keyword: "4" };

const FUNCTION_ITEMS: readonly CompletionItem[] = [...FUNCTIONS]
  .filter(([name]) => isDocumented(name))
  .map(([label, definition]) => ({
    label,
    kind: CompletionItemKind.Function,
    documentation: describeFunction(label, definition),
    sortText: RANK.function + label,
  }));

const KEYWORD_ITEMS: readonly CompletionItem[] = [...RESERVED_WORDS]
  .filter((word) => !FUNCTIONS.has(word))
  .map((label) => ({ label, kind: CompletionItemKind.Keyword, sortText: RANK.keyword + label }));

export function completeSql(snapshot: Snapshot, cursor: Cursor): CompletionItem[] {
  const { start } = wordAt(cursor);
  const sql = withoutJavaScript(cursor.file);
  // In a string or a comment the marker is no token of its own.
  const tokens = tokenize(sql.slice(0, start) + MARKER);
  if (tokens.at(-1)?.text !== MARKER) return [];

  const previous = tokens.at(-2);
  // Editors ask after each dot, also that of `1.`, where Enter would then insert a function.
  if (previous?.end === start && previous.kind === "float") return [];
  const parts = datePartItems(cursor);
  if (parts) return parts;
  const list = nameListAround(sql, tokens, wordAt(cursor));
  if (list) {
    const names = namesInPlaceOf(snapshot, cursor.file, list.range, list.lead) ?? [];
    return names.filter(({ kind }) => kind === CompletionItemKind.Field);
  }
  const columns = completeColumns(snapshot, cursor) ?? afterMissingComma(snapshot, cursor, tokens);
  if (previous?.key === ".") return columns ?? [];
  const follows = previous && cursor.file.text.slice(previous.end, start).includes("${") ? undefined : previous?.key;
  if (!columns && (follows === "FROM" || follows === "JOIN")) return tableItems(snapshot, cursor, tokens);
  return [...(columns ?? []), ...FUNCTION_ITEMS, ...KEYWORD_ITEMS];
}

export function datePartItems(cursor: Cursor): CompletionItem[] | undefined {
  const parts = datePartsAt({ ...cursor, offset: wordAt(cursor).start });
  return parts?.map((label) => ({ label, kind: CompletionItemKind.Unit }));
}

/** A column that is typed below another, before the comma between them, reads as an alias or as a mistake. */
function afterMissingComma(snapshot: Snapshot, cursor: Cursor, tokens: readonly Token[]): CompletionItem[] | undefined {
  const { file } = cursor;
  const word = wordAt(cursor);
  const first = tokens.findLastIndex((_, at) => tokens[at]?.key !== "." && tokens[at - 1]?.key !== ".");
  const [previous, start] = [tokens[first - 1], tokens[first]?.start ?? word.start];
  const followsHole = file.text.slice(previous?.end, start).includes("${");
  const isOperator =
    previous?.kind === "symbol"
      ? !")]*".includes(previous.key)
      : previous?.kind === "keyword" && !ENDS_OPERAND.has(previous.key);
  if (!previous || (isOperator && !followsHole)) return undefined;
  return namesInPlaceOf(snapshot, file, { start, end: word.end }, `, ${file.text.slice(start, word.start)}`);
}

/** The names that an expression could hold at the cursor. Undefined if no expression stands there. */
export function completeColumns(snapshot: Snapshot, cursor: Cursor): CompletionItem[] | undefined {
  return namesInPlaceOf(snapshot, cursor.file, wordAt(cursor));
}

/** The names that an expression could hold, if `lead` and that expression stood in place of the range. */
function namesInPlaceOf(
  snapshot: Snapshot,
  { path, text }: Cursor["file"],
  range: Range,
  lead = "",
): CompletionItem[] | undefined {
  for (const action of snapshot.actionsIf({ path, text: replaced(text, range, lead + MARKER) })) {
    const { names, areInferred } = namesAtMarker(snapshot, action, true);
    if (!names) continue;
    if (!areInferred) return names;
    const certain = new Set(
      namesAtMarker(snapshot, action, false).names?.map(({ label, detail }) => `${label} ${detail}`),
    );
    return names.map((item) =>
      certain.has(`${item.label} ${item.detail}`)
        ? item
        : { ...item, detail: `${item.detail ?? ""} (inferred)`.trim() },
    );
  }
  return undefined;
}

function namesAtMarker(
  snapshot: Snapshot,
  action: Action,
  infers: boolean,
): { names?: CompletionItem[]; areInferred: boolean } {
  let found: (() => CompletionItem[]) | undefined;
  const listenTo: CheckOptions["listenTo"] = (script) => {
    const marks = [...script.text.matchAll(new RegExp(MARKER, "g"))].map(({ index }) => index);
    return {
      expression(node, scope) {
        const isName = node.kind === "name" || node.kind === "field";
        if (isName && marks.some((mark) => touches(node.range, mark))) found = () => namesAt(snapshot, node, scope);
      },
      targetColumn({ name }, columns) {
        if (name === MARKER) found ??= () => columns.map(fieldItem);
      },
    };
  };
  const areInferred = snapshot.listen(action, listenTo, { infers });
  return { names: found && ranked(found()), areInferred };
}

function namesAt(snapshot: Snapshot, node: syntax.Expression, scope: Scope): CompletionItem[] {
  if (node.kind === "field") return fieldItems(scope.expression(node.operand).type);
  if (node.kind !== "name") return [];
  const owners = node.parts.slice(
    0,
    node.parts.findIndex(({ name }) => name === MARKER),
  );
  const [first] = owners;
  if (!first) return itemsInScope(snapshot, scope);
  const found = find(first.name, scope);
  if (found?.kind === "variable" && owners.length === 1) return columnItems(snapshot, found.variable.names);
  return found ? fieldItems(resolveName({ ...node, parts: owners }, scope).type) : familyItems(first.name);
}

function itemsInScope(snapshot: Snapshot, scope: Scope): CompletionItem[] {
  const items: CompletionItem[] = [];
  for (let level: Scope | undefined = scope; level; level = level.layer.outer) {
    const { aliases = [], names } = level.layer;
    items.push(...columnItems(snapshot, { ...names, entries: [...aliases, ...names.entries] }));
    // A table with no alias is known only by its whole name, which nobody types.
    const variables = names.variables.filter(({ name }) => !name.includes("."));
    items.push(...variables.map(({ name }) => ({ ...nameItem(name), kind: CompletionItemKind.Variable })));
  }
  return items;
}

/** Of a table whose columns are not known, those that its config describes. */
function columnItems({ compilation }: Snapshot, { entries, undescribed }: Names): CompletionItem[] {
  const notes = (undescribed?.tables ?? []).flatMap((table) => compilation.graph.find(table)?.columns ?? []);
  const itemOf = ({ name, value }: Entry): CompletionItem => fieldItem({ name, type: value.type });
  return [
    ...entries.filter(({ hidden }) => !hidden).map(itemOf),
    ...notes.map(({ path: [name = ""] }) => nameItem(name)),
    ...entries.filter(({ hidden }) => hidden).map(itemOf),
  ];
}

const fieldItems = (type: SqlType): CompletionItem[] => (type.kind === "STRUCT" ? type.fields.map(fieldItem) : []);

function fieldItem({ name, type }: Field): CompletionItem {
  return { ...nameItem(name), detail: type.kind === "UNKNOWN" ? undefined : formatType(type) };
}

function nameItem(name: string): CompletionItem {
  const text = spellName(name);
  return { label: name, kind: CompletionItemKind.Field, insertText: text === name ? undefined : text };
}

export function refTo(action: Action, hasNamesake: boolean): string {
  const { dataset, name } = writtenTarget(action);
  return `\${ref(${(hasNamesake ? [dataset, name] : [name]).map((part) => JSON.stringify(part)).join(", ")})}`;
}

/** The functions after `SAFE.`, `NET.` and their like. */
function familyItems(prefix: string): CompletionItem[] {
  const start = fold(prefix) === "safe" ? "" : `${prefix.toUpperCase()}.`;
  const members = FUNCTION_ITEMS.filter(({ label }) => label.startsWith(start));
  return members.map((item) => ({ ...item, label: item.label.slice(start.length) }));
}

/** Each name once, in the order given. */
function ranked(items: readonly CompletionItem[]): CompletionItem[] {
  const byName = new Map<string, CompletionItem>();
  for (const item of items) {
    const name = fold(item.label);
    const sortText = RANK.column + String(byName.size).padStart(String(items.length).length, "0");
    if (name !== "" && name !== MARKER && !byName.has(name)) byName.set(name, { ...item, sortText });
  }
  return [...byName.values()];
}

/** The WITH queries before the cursor, and a ref to each table of the project. */
function tableItems({ compilation }: Snapshot, { file }: Cursor, before: readonly Token[]): CompletionItem[] {
  const queries = before
    .filter(({ kind }, at) => kind === "word" && before[at + 1]?.key === "AS" && before[at + 2]?.key === "(")
    .map(({ text }) => ({ label: text, kind: CompletionItemKind.Variable, sortText: RANK.column + text }));
  const tables = compilation.graph.actions.filter(
    (action) =>
      isSqlx(file.path) && canBeRead(action) && action.kind !== "assertion" && action.place.file !== file.path,
  );
  const namesakes = new Map<string, number>();
  for (const name of tables.map(writtenName)) namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
  const refs = tables.map((action) => {
    const { dataset, name } = writtenTarget(action);
    return {
      label: name,
      kind: CompletionItemKind.Struct,
      detail: `${action.kind} in ${dataset}`,
      insertText: refTo(action, namesakes.get(name) !== 1),
      sortText: RANK.table + name,
    };
  });
  return [...queries, ...refs];
}

/** A list of bare column names. They are no expressions, so the analyser tells of no scope for them. */
interface NameList {
  /** The whole clause. */
  readonly range: Range;
  /** What lets an expression stand in the clause's place, and see the same columns. */
  readonly lead: string;
}

const isListed = ({ kind, key }: Token): boolean => key === "," || kind === "word" || kind === "quoted";

/** The `USING (...)` or `* EXCEPT (...)` that holds the word. The last of `tokens` stands for that word. */
function nameListAround(sql: string, tokens: readonly Token[], word: Range): NameList | undefined {
  const open = tokens.findLastIndex((token) => !isListed(token));
  const [star, keyword] = [tokens[open - 2], tokens[open - 1]];
  const isAtName = ["(", ","].includes(tokens.at(-2)?.key ?? "");
  if (tokens[open]?.key !== "(" || !isAtName) return undefined;
  const from = ({ start }: Token): Range => ({ start, end: word.end + lengthOfRest(sql.slice(word.end)) });
  if (keyword?.key === "EXCEPT" && star?.key === "*") return { range: from(star), lead: " " };
  // The USING of a MERGE opens a query, and has no JOIN before it.
  const isJoin =
    keyword?.key === "USING" && tokens.findLast(({ key }) => key === "JOIN" || key === "MERGE")?.key === "JOIN";
  return isJoin ? { range: from(keyword), lead: "ON " } : undefined;
}

/** Up to the closing bracket, or nothing while that is not yet typed. */
function lengthOfRest(rest: string): number {
  const next = tokenize(rest).find((token) => !isListed(token));
  return next?.key === ")" ? next.end : 0;
}
