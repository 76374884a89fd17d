import { editSql, type Edit } from "../../base/edit-sql.js";
import { quoteName } from "../../base/quote.js";
import { excerpt, joinSql, type Sql } from "../../base/sql.js";
import { quoteTable } from "../../base/table-name.js";
import { tokenize, type Token } from "../../googlesql/syntax/index.js";
import { nodesIn, tableMentions, type TableMention } from "../../googlesql/syntax/table-mentions.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";
import { clockEdits, readsClock } from "../../lower/clock.js";
import { scriptOf } from "../../lower/script.js";
import { nameEdit, withSemicolon } from "./redirect.js";
import type { FieldSchema, FullName } from "./resources.js";
import { isNameOf, namesThatEndWith, type Outline, type Subject } from "./script-outline.js";
import type { Stage } from "./stage.js";
import { isProtected, type Target } from "./target.js";

// Copying a changed clone back would rewrite every partition, and undo what others write at that moment. So where a
// change is sure to come out the same a second time, it is made again on the table itself once it has passed its audits.

/** The temporary table in which our own statements keep an increment. */
const NEW_ROWS = "sqlxc_new_rows";
/** The column of that table in which a partitioned job notes what each row was computed for. */
const BUILT_FOR = "sqlxc_partition";
/** Starts the name of a table in which rows wait to be sorted out. It stays as it is until they are published. */
const INCOMING = "_sqlxc_incoming_";
const RANDOM = ["RAND", "GENERATE_UUID"];
const SKIPS_OR_UNDOES = ["return", "transaction"];
const DML = ["insert", "update", "delete", "merge"];

export interface Rehearsal {
  /** The script, which now also saves what its changes depend on. */
  readonly script: Sql;
  /** Its changes to the table, as statements that need nothing else of the script. */
  readonly changes: readonly Sql[];
  /** The tables that the script fills. Each must be there first, with these columns and their protection. */
  readonly toGuard: readonly { readonly table: FullName; readonly fields: FieldSchema[] }[];
}

/** Undefined unless each of the script's changes to the table can be made again. */
export function rehearse(outline: Outline, target: Target, stage: Stage): Rehearsal | undefined {
  const writing = outline.statements.filter(({ writes }) => writes).map(({ node }) => node);
  const scriptNames = namesThatEndWith(outline);
  const tokens = tokenize(outline.sql.text);
  const tokensOf = ({ range }: Statement): Token[] =>
    tokens.filter(({ start }) => start >= range.start && start < range.end);
  const isRepeatable = (node: Statement): boolean =>
    isSettledChange(node, target) &&
    !mayVary(node, tokensOf(node), scriptNames.functions) &&
    // There is no telling which column's protection a variable's value should have.
    !(isProtected(target) && variablesIn(tokensOf(node), scriptNames.variables).length > 0);
  const mayBeUndone = outline.statements.some(({ node }) =>
    nodesIn(node).some(({ kind }) => SKIPS_OR_UNDOES.includes(kind)),
  );
  if (mayBeUndone || !writing.every(isRepeatable)) return undefined;

  const now = new Date();
  const edits: Edit[] = [];
  const toGuard: Rehearsal["toGuard"][number][] = [];
  const changes = writing.map((node) => {
    const own = tokensOf(node);
    const putBefore = (statement: string): void =>
      void edits.push({ range: { start: node.range.start, end: node.range.start }, text: `${statement};\n` });
    const save = (query: string): string => {
      const table = quoteTable(stage.addCompanion());
      putBefore(`CREATE TABLE ${table} ${stage.options} AS ${query}`);
      return table;
    };
    const saveNewRows = (): string => {
      if (!isProtected(target)) return save(`SELECT * FROM ${NEW_ROWS}`);
      const [table, fields] = [stage.addCompanion(), columnsNamedIn(own, target)];
      const names = fields.map(({ name = "" }) => quoteName(name)).join(", ");
      toGuard.push({ table, fields });
      putBefore(`INSERT INTO ${quoteTable(table)} (${names}) SELECT ${names} FROM ${NEW_ROWS}`);
      return `(SELECT *, NULL AS ${BUILT_FOR} FROM ${quoteTable(table)})`;
    };
    const stopped = clockEdits(own, now);
    edits.push(...stopped);
    const newRows = tableMentions(node).filter(isOfNewRows);
    const saved = newRows.length > 0 ? saveNewRows() : "";
    const turned = newRows.map((mention) => nameEdit(mention, own, saved));
    const change = withoutAsserts(outline.sql, node, [...stopped, ...turned]);
    const variables = variablesIn(own, scriptNames.variables);
    if (variables.length === 0) return change;
    const values = save(`SELECT ${variables.map((name) => `${name} AS ${name}`).join(", ")}`);
    const declarations = variables.map((name) => `DECLARE ${name} DEFAULT (SELECT ${name} FROM ${values});\n`);
    return joinSql(["BEGIN\n", ...declarations, scriptOf([change]), "END"]);
  });
  return { script: editSql(outline.sql, edits), changes, toGuard };
}

/** The table's columns that a statement takes from the new rows. A partitioned job takes them all, and names none. */
function columnsNamedIn(tokens: readonly Token[], { published }: Target): FieldSchema[] {
  const names = new Set(tokens.map(({ text }) => text.replaceAll("`", "").toLowerCase()));
  return (published?.schema?.fields ?? []).filter(
    ({ name = "" }) => names.has(BUILT_FOR) || names.has(name.toLowerCase()),
  );
}

/** One script that makes all of the changes or none. */
export function replayScript(changes: readonly Sql[]): Sql {
  if (changes.length === 1) return scriptOf(changes);
  return joinSql(["BEGIN TRANSACTION;\n", scriptOf(changes), "COMMIT TRANSACTION;\n"]);
}

const isOfNewRows = ({ path }: TableMention): boolean => path.parts.length === 1 && path.parts[0]?.name === NEW_ROWS;

/** One of our own statements that store new rows, or a DELETE that looks at nothing but the row at hand. */
function isSettledChange(node: Statement, subject: Subject): boolean {
  const mentions = tableMentions(node);
  if (node.kind === "delete") return mentions.length === 1;
  const isNew = (mention: TableMention): boolean =>
    isOfNewRows(mention) || mention.path.parts.at(-1)?.name.startsWith(INCOMING) === true;
  const others = mentions.filter(({ path }) => !isNameOf(subject, path));
  return (node.kind === "conditional" || DML.includes(node.kind)) && others.length > 0 && others.every(isNew);
}

function mayVary(node: Statement, tokens: readonly Token[], temporaryFunctions: ReadonlySet<string>): boolean {
  const isCalled = (index: number): boolean => tokens[index + 1]?.key === "(";
  const varies = (token: Token, index: number): boolean =>
    isCalled(index) ? RANDOM.includes(token.key) || temporaryFunctions.has(token.key) : readsClock(token);
  const isUnknown = (part: ReturnType<typeof nodesIn>[number]): boolean =>
    part.kind === "systemVariable" || (part.kind === "call" && "name" in part && part.name.parts.length > 1);
  return tokens.some(varies) || nodesIn(node).some(isUnknown);
}

function variablesIn(tokens: readonly Token[], declared: ReadonlySet<string>): string[] {
  const names = tokens.map(({ text }) => text.replaceAll("`", "").toUpperCase());
  return [...new Set(names)].filter((name) => declared.has(name)).map(quoteName);
}

/** The statement with its edits. Its checks have passed, and would be billed again. */
function withoutAsserts(sql: Sql, node: Statement, edits: readonly Edit[]): Sql {
  const tokens = tokenize(sql.text);
  const asserts = nodesIn(node).flatMap(({ kind, range }) => (kind === "assert" ? withSemicolon(range, tokens) : []));
  const kept = edits.filter(
    ({ range }) => !asserts.some(({ start, end }) => range.start >= start && range.start < end),
  );
  const shifted = [...kept, ...asserts.map((range) => ({ range, text: "" }))].map(({ range, text }) => ({
    range: { start: range.start - node.range.start, end: range.end - node.range.start },
    text,
  }));
  return editSql(excerpt(sql, node.range), shifted);
}
