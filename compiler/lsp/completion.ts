import { CompletionItemKind, type CompletionItem } from "vscode-languageserver";
import type { Range, SourceFile } from "../base/source.js";
import { formatType } from "../base/types.js";
import { findKey, isKeyPosition, keysAround, refSlotAt, type RefSlot } from "../dataform/config/positions.js";
import { isSqlx } from "../dataform/project/layout.js";
import type { Token } from "../dataform/sqlx/javascript.js";
import {
  codeOf,
  insideOf,
  isClosed,
  keyBefore,
  openBracketsAt,
  ownersOf,
  regionAt,
  regionsOf,
  tokensIn,
  valueOf,
  type Region,
} from "../dataform/sqlx/regions.js";
import { fieldsOf, writtenName, writtenTarget } from "../model/action.js";
import { declaredNames, includesOf } from "./includes.js";
import { describeKey } from "./markdown.js";
import { canBeRead, type Snapshot } from "./snapshot.js";
import { completeColumns, completeSql, datePartItems } from "./sql-completion.js";
import { lineRangeOf, replaced, touches, wordAt, type Cursor } from "./text.js";

export function complete(snapshot: Snapshot, cursor: Cursor): CompletionItem[] {
  const { path } = cursor.file;
  const region = regionAt(cursor);
  if (!region) return isSqlx(path) || path.endsWith(".sql") ? completeSql(snapshot, cursor) : [];
  // The text of a JavaScript string often ends up in SQL.
  return completeScript(snapshot, cursor, region) ?? datePartItems(cursor) ?? completeColumns(snapshot, cursor) ?? [];
}

const CONTEXT_FUNCTIONS = {
  ref: "Names a table, and depends on it.",
  resolve: "Names a table, without depending on it.",
  self: "Names this action's own table.",
  name: "This action's name.",
  schema: "This action's dataset.",
  database: "This action's Google Cloud project.",
  when: "Gives its second argument if the first is true, or else its third.",
  incremental: "True when an incremental table gets new rows, rather than being built anew.",
};

const CONTEXT_ITEMS = Object.entries(CONTEXT_FUNCTIONS).map(([label, documentation]): CompletionItem => {
  return { label, kind: CompletionItemKind.Function, documentation };
});

const NAME_CHARACTER = /[\p{L}\p{M}\p{N}_-]/u;

/** Undefined in text that names nothing of JavaScript's, and so may be SQL. */
function completeScript(snapshot: Snapshot, cursor: Cursor, region: Region): CompletionItem[] | undefined {
  const { file, offset } = cursor;
  const all = tokensIn(file, region);
  const around = all.find((token) => holds(token, offset));
  if (around?.kind === "comment") return [];
  if (around?.kind === "template") return undefined;
  const tokens = all.filter(({ kind }) => kind !== "comment");
  const index = around ? tokens.indexOf(around) : tokens.filter(({ end }) => end <= offset).length;
  const keys = region.kind === "config" ? keysAround(tokens, index) : undefined;
  const words = findKey(keys, keyBefore(tokens, index) ?? "")?.shape.words;

  const owners = region.kind === "config" ? openBracketsAt(tokens, index).map(({ owner }) => owner) : [];
  const isColumnKey = ["columns", "fields"].includes(owners.join()) && isKeyPosition(tokens, index);
  if (isColumnKey) return undescribedColumns(snapshot, cursor, tokens, around);

  if (around?.kind === "string") {
    const isTag = region.kind === "config" && (owners.join() || keyBefore(tokens, index)) === "tags";
    const tags = isTag
      ? [...new Set(snapshot.compilation.defined.flatMap((action) => action.tags))]
          .filter((tag) => tag !== valueOf(around))
          .sort()
      : undefined;
    const slot = refSlotAt(tokens, index);
    // In `ref("ord)}` the string runs to the end of the line, and only the name is to be replaced.
    const range = isClosed(around) ? insideOf(around) : wordAt(cursor, NAME_CHARACTER);
    return replacing(cursor, range, slot ? refItems(snapshot, file.path, slot) : (tags ?? words)?.map(valueItem));
  }
  if (tokens[index - 1]?.text === ".") return memberItems(snapshot, cursor, ownersOf(tokens, index));
  if (words) return words.map((word) => valueItem(JSON.stringify(word)));
  if (region.kind !== "config" || !isKeyPosition(tokens, index)) return globalItems(snapshot, cursor, region);
  return (
    keys &&
    Object.entries(keys).map(([label, key]) => ({
      label,
      kind: CompletionItemKind.Property,
      documentation: describeKey(key),
    }))
  );
}

/** The columns of the file's table that its config has no key for yet. */
function undescribedColumns(
  snapshot: Snapshot,
  cursor: Cursor,
  tokens: readonly Token[],
  typed?: Token,
): CompletionItem[] {
  const { path, text } = cursor.file;
  // A key with no value yet keeps the file from compiling.
  const isBare = typed && tokens[tokens.indexOf(typed) + 1]?.text !== ":";
  const [action] = isBare ? snapshot.actionsIf({ path, text: replaced(text, typed, "") }) : snapshot.actionsIn(path);
  const keys = new Set(tokens.filter((token, at) => token !== typed && tokens[at + 1]?.text === ":").map(valueOf));
  const described = new Set([
    ...(action?.columns ?? []).map(({ path: [name] }) => name),
    ...(action ? fieldsOf(action) : []).map(({ name }) => name),
  ]);
  return (action ? snapshot.examine(action).columns : [])
    .filter(({ name }) => !(keys.has(name) && described.has(name)))
    .map(({ name, type }) => {
      const isPlain = typed?.kind === "string" || /^[a-z_]\w*$/i.test(name);
      const detail = type.kind === "UNKNOWN" ? undefined : formatType(type);
      return {
        label: name,
        kind: CompletionItemKind.Field,
        detail,
        insertText: isPlain ? undefined : JSON.stringify(name),
      };
    });
}

/** Whether what is typed at `offset` becomes part of the token. */
function holds(token: Token, offset: number): boolean {
  if (token.kind === "name") return touches(token, offset);
  const isOpen = token.kind === "string" ? !isClosed(token) : token.text.startsWith("//");
  return token.kind !== "symbol" && token.start < offset && (offset < token.end || (isOpen && offset === token.end));
}

const valueItem = (label: string): CompletionItem => ({ label, kind: CompletionItemKind.EnumMember });

function replacing({ file }: Cursor, within: Range, items?: CompletionItem[]): CompletionItem[] | undefined {
  const range = lineRangeOf({ file, range: within });
  return items?.map((item) => ({ ...item, textEdit: { range, newText: item.label } }));
}

function refItems({ compilation }: Snapshot, path: string, slot: RefSlot): CompletionItem[] {
  const actions = compilation.graph.actions.filter(
    (action) => (!slot.isCall || canBeRead(action)) && !(action.place.file === path && isSqlx(path)),
  );
  if (slot.isDataset) {
    const datasets = new Set(actions.map((action) => writtenTarget(action).dataset));
    return [...datasets].sort().map((label) => ({ label, kind: CompletionItemKind.Module }));
  }
  return actions
    .filter((action) => !slot.dataset || writtenTarget(action).dataset === slot.dataset)
    .filter((action) => !slot.isCall || action.kind !== "assertion" || !action.parent)
    .map((action) => ({
      label: writtenName(action),
      kind: CompletionItemKind.Struct,
      detail: `${action.kind} in ${writtenTarget(action).dataset}`,
      documentation: action.description,
    }));
}

function memberItems(snapshot: Snapshot, { file }: Cursor, owners: readonly string[]): CompletionItem[] {
  if (owners.length === 0) return [];
  if (owners.join() === "ctx") return CONTEXT_ITEMS;
  return membersOf(snapshot, file, owners).map(({ name, isFunction, detail }) => ({
    label: name,
    kind: isFunction ? CompletionItemKind.Function : CompletionItemKind.Constant,
    detail,
  }));
}

function globalItems(snapshot: Snapshot, { file }: Cursor, { kind }: Region): CompletionItem[] {
  const includes = [...includesOf(snapshot)].map(([label, detail]) => ({ label, detail }));
  const modules = [...includes, { label: "dataform" }].map((item) => ({ ...item, kind: CompletionItemKind.Module }));
  // A config is evaluated apart from the js blocks, and a script has its own language's tools.
  if (kind === "config" || kind === "script") return modules;
  const declared = [...new Set(declaredNames(codeOf(file)))];
  return [...declared.map((label) => ({ label, kind: CompletionItemKind.Variable })), ...CONTEXT_ITEMS, ...modules];
}

interface Member {
  readonly name: string;
  readonly isFunction: boolean;
  /** A function's parameters, or the start of a plain value. */
  readonly detail: string;
}

/** Where the trial file seems to be when the question comes from a script. */
const TRIAL_PATH = "definitions/sqlxc_trial.sqlx";

/** It runs in the project's sandbox, so it is given as text. */
const LIST_MEMBERS = String.raw`(owner) => JSON.stringify(Object.keys(owner).filter((name) => /^\D/.test(name)).map((name) => {
  const value = owner[name];
  const isFunction = typeof value === "function";
  const parameters = isFunction && /\([^)]*\)|\w+(?= *=>)/.exec(String(value));
  const detail = parameters ? parameters[0] : Object(value) === value ? "" : JSON.stringify(value) ?? "";
  return { name, isFunction, detail: detail.slice(0, 80) };
}))`;

/**
 * The members of the object that a chain of names, such as `dataform.projectConfig.vars`, leads to in this file. They
 * are found by compiling a file that holds only the `js` blocks and that question.
 */
function membersOf(snapshot: Snapshot, file: SourceFile, owners: readonly string[]): Member[] {
  const blocks = regionsOf(file)
    .filter(({ kind }) => kind === "js")
    .map(({ start, end }) => file.text.slice(start, end));
  const path = isSqlx(file.path) ? file.path : TRIAL_PATH;
  const ask = (scripts: readonly string[]): Member[] | undefined => {
    const question = `\${(${LIST_MEMBERS})(${owners.join(".")})}`;
    const [action] = snapshot.actionsIf({ path, text: [...scripts, question].join("\n") });
    const answer = action?.kind === "operations" ? action.queries[0]?.text : undefined;
    return answer ? (JSON.parse(answer) as Member[]) : undefined;
  };
  // A block that is being typed may not compile.
  return ask(blocks) ?? (blocks.length > 0 ? ask([]) : undefined) ?? [];
}
