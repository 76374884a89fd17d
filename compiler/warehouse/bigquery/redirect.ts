import type { Range } from "../../base/source.js";
import { editSql, excerpt, joinSql, type Edit, type Sql } from "../../base/sql.js";
import { quoteString, quoteTable } from "../../base/table-name.js";
import { nameEdit, nameIn } from "../../environment/index.js";
import { tokenize, type Token } from "../../googlesql/syntax/index.js";
import { tableMentions } from "../../googlesql/syntax/table-mentions.js";
import type { CreateTable, CreateView, Node, ServiceStatement, Statement } from "../../googlesql/syntax/tree/index.js";
import type { FullName } from "./resources.js";
import { isGrant, isNameOf, type Outline, type Subject } from "./script-outline.js";

/** The options that a table's resource shows, so that publishing can take them from the stage. */
const SHOWN_OPTIONS = [
  ...["description", "friendly_name", "labels", "tags", "expiration_timestamp", "partition_expiration_days"],
  ...["require_partition_filter", "kms_key_name", "default_rounding_mode", "max_staleness"],
];

export interface Redirection {
  readonly subject: Subject;
  readonly stage: FullName;
  /** When the stage goes away by itself, in milliseconds since 1970. */
  readonly expiresAt: number;
  /** The key that the stage gets, unless the script names one. */
  readonly key?: string;
  /** An earlier script has made the stage. */
  readonly isStaged: boolean;
}

export interface Redirected {
  /** Changes the stage where the original changed the table. */
  readonly script: Sql;
  /** The script builds on the table as it is, so the stage must start as a copy of it. */
  readonly needsCopy: boolean;
  /** To run after the publishing, as they are written. */
  readonly deferred: readonly Sql[];
  /** The statements that would define the table as a view, as they are written. */
  readonly viewDefinition: readonly Sql[];
}

/** Redirects a script that has no obstacle to staging. Until it first changes the table, it reads the published one. */
export function redirectScript({ sql, statements, creations }: Outline, redirection: Redirection): Redirected {
  const { subject } = redirection;
  const tokens = tokenize(sql.text);
  const edits = creations.flatMap((node) => optionsEdit(node, tokens, redirection));
  const [deferred, viewDefinition]: [Sql[], Sql[]] = [[], []];
  let { isStaged } = redirection;
  let needsCopy = false;
  for (const { node, mentions, writes } of statements) {
    if (followsPublishing(node, { sql, subject, hasChanged: isStaged })) {
      deferred.push(repeatable(node, excerpt(sql, node.range)));
      edits.push({ range: withSemicolon(node.range, tokens), text: "" });
      continue;
    }
    if (!isStaged && !writes) continue;
    if (writes) deferred.push(...settingHiddenOptions(node, { sql, subject }));
    if (writes && ["createView", "alter", "drop"].includes(node.kind)) viewDefinition.push(excerpt(sql, node.range));
    const startsAfresh =
      !isStaged && creations.some((creation) => creation === node && creation.ifExists === "replace");
    needsCopy ||= !isStaged && !startsAfresh;
    const redirected = mentions.filter(({ use, isInThePast }) => (startsAfresh ? use === "define" : !isInThePast));
    edits.push(...redirected.map((mention) => nameEdit(mention, tokens, quoteTable(redirection.stage))));
    isStaged = true;
  }
  return { script: editSql(sql, edits), needsCopy, deferred, viewDefinition };
}

/** Grants, row access policies and indexes belong to the published table, whatever rows it has. */
export function isAboutAccess({ construct }: ServiceStatement): boolean {
  return /^(GRANT|REVOKE)$|ROW ACCESS|INDEX|^EXPORT/.test(construct);
}

interface Situation {
  readonly sql: Sql;
  readonly subject: Subject;
  readonly hasChanged: boolean;
}

/** Whether the statement gives access, or makes something lasting out of the table, such as an export or a view. */
export function followsPublishing(node: Statement, { sql, subject, hasChanged }: Situation): boolean {
  if (node.kind === "service") {
    if (isGrant(node)) return true;
    // The tree keeps only some of such a statement's names.
    const tokens = tokenize(sql.text.slice(node.range.start, node.range.end));
    return hasChanged && tokens.some((token) => nameIn(token).split(".").at(-1) === subject.table.name);
  }
  const isLasting = node.kind === "createView" || node.kind === "createFunction" || node.kind === "createProcedure";
  if (!isLasting || node.temporary || isNameOf(subject, node.name)) return false;
  return hasChanged && tableMentions(node).some(({ path }) => isNameOf(subject, path));
}

/** A copy might not carry an option that the table's resource does not show, so it is set again after the publishing. */
function settingHiddenOptions(node: Statement, { sql, subject }: Omit<Situation, "hasChanged">): Sql[] {
  if ((node.kind !== "createTable" && node.kind !== "alter") || !isNameOf(subject, node.name)) return [];
  if (node.kind === "alter" && node.object !== "TABLE") return [];
  const options =
    node.kind === "alter"
      ? node.actions.flatMap((one) => (one.kind === "setOptions" ? one.options : []))
      : node.options;
  const hidden = options.filter(({ name }) => !SHOWN_OPTIONS.includes(name.name.toLowerCase()));
  const list = hidden.flatMap(({ range }) => [", ", excerpt(sql, range)]).slice(1);
  return list.length > 0 ? [joinSql([`ALTER TABLE ${quoteTable(subject.table)} SET OPTIONS (`, ...list, ")"])] : [];
}

/** Replacing a table would have dropped its row access policies and indexes. After a publishing they may well exist. */
function repeatable(node: Statement, statement: Sql): Sql {
  if (node.kind !== "service" || !/^CREATE .*(POLICY|INDEX)$/.test(node.construct)) return statement;
  const tokens = tokenize(statement.text);
  const position = tokens.findIndex(({ key }) => key === "POLICY" || key === "INDEX");
  const [create, object] = [tokens[0], tokens[position]];
  if (!create || !object || tokens[1]?.key === "OR" || tokens[position + 1]?.key === "IF") return statement;
  const edit =
    object.key === "INDEX"
      ? { range: object, text: "INDEX IF NOT EXISTS" }
      : { range: create, text: "CREATE OR REPLACE" };
  return editSql(statement, [edit]);
}

export function withSemicolon(range: Range, tokens: readonly Token[]): Range {
  const next = tokens.find(({ start }) => start >= range.end);
  return next?.key === ";" ? { start: range.start, end: next.end } : range;
}

/** The stage has its expiry and its key from the moment that it exists. Where the statement has its own, those hold. */
function optionsEdit(
  node: CreateTable | CreateView,
  tokens: readonly Token[],
  { expiresAt, key }: Redirection,
): Edit[] {
  const has = (option: string): boolean => node.options.some(({ name }) => name.name.toLowerCase() === option);
  const option = stageOptions({
    expiresAt: has("expiration_timestamp") ? undefined : expiresAt,
    key: has("kms_key_name") || node.kind === "createView" ? undefined : key,
  }).join(", ");
  if (!option) return [];
  const insert = (at: number, text: string): Edit[] => [{ range: { start: at, end: at }, text }];
  if (node.options[0]) return insert(node.options[0].range.start, `${option}, `);
  const { query } = node;
  const headEnd = (query && asBefore(query, tokens)?.start) ?? node.range.end;
  const end = tokens.findLastIndex(({ start }) => start < headEnd) + 1;
  const [keyword, open, last] = tokens.slice(end - 3, end);
  const hasEmptyList = keyword?.key === "OPTIONS" && open?.key === "(";
  return hasEmptyList ? insert(open.end, option) : insert(last?.end ?? node.range.end, ` OPTIONS (${option})`);
}

/** The AS that a CREATE statement's query follows. Brackets may come between them. */
export function asBefore(query: Node, tokens: readonly Token[]): Token | undefined {
  return tokens.findLast(({ key, start }) => key === "AS" && start < query.range.start);
}

export function stageOptions({ expiresAt, key }: Partial<Pick<Redirection, "expiresAt" | "key">>): string[] {
  return [
    ...(expiresAt === undefined ? [] : [`expiration_timestamp = TIMESTAMP '${new Date(expiresAt).toISOString()}'`]),
    ...(key ? [`kms_key_name = ${quoteString(key)}`] : []),
  ];
}
