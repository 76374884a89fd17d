import { editSql, excerpt, joinSql, type Edit, type Sql } from "../../base/sql.js";
import { fullName, quoteName, quoteTable } from "../../base/table-name.js";
import { FUNCTIONS } from "../../googlesql/functions/index.js";
import { partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { tokenize, type Token } from "../../googlesql/syntax/index.js";
import { nodesIn, tableMentions } from "../../googlesql/syntax/table-mentions.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";
import { clockEdits } from "../../lower/clock.js";
import type { RenderedPlan } from "../../lower/render.js";
import { scriptOf } from "../../lower/script.js";
import type { FieldSchema, FullName } from "./resources.js";
import { isNameOf, namesThatEndWith, type Outline } from "./script-outline.js";
import type { Stage } from "./stage.js";
import { isProtected, type Target } from "./target.js";

// Copying a changed clone back would rewrite every partition, and undo what others write at that moment. So where a
// change is sure to come out the same a second time, it is made again on the table itself once it has passed its audits.

const SKIPS_OR_UNDOES = ["return", "transaction"];

export interface Replay {
  /** The script, which now also saves what its changes depend on. */
  readonly script: Sql;
  /** Its changes to the table, as statements that need nothing else of the script. */
  readonly changes: readonly Sql[];
  /** The tables that the script fills. Each must be there first, with these columns and their protection. */
  readonly toGuard: readonly { readonly table: FullName; readonly fields: FieldSchema[] }[];
}

interface ReplayContext {
  /** The statement of ours that stores the new rows, if the script is a plan's. All others are the user's. */
  readonly store: RenderedPlan["store"];
  readonly target: Target;
  readonly stage: Stage;
}

/** Undefined unless each of the script's changes to the table can be made again. */
export function prepareReplay(outline: Outline, context: ReplayContext): Replay | undefined {
  const { store, target, stage } = context;
  const writing = outline.statements.filter(({ writes }) => writes).map(({ node }) => node);
  const scriptNames = namesThatEndWith(outline);
  const tokens = tokenize(outline.sql.text);
  const tokensOf = ({ range }: Statement): Token[] =>
    tokens.filter(({ start }) => start >= range.start && start < range.end);
  const isRepeatable = (node: Statement): boolean =>
    isSettledChange(node, context) &&
    !mayVary(node, tokensOf(node), scriptNames.functions) &&
    // There is no telling which column's protection a variable's value should have.
    !(isProtected(target) && variablesIn(tokensOf(node), scriptNames.variables).length > 0);
  const mayBeUndone = outline.statements.some(({ effects }) =>
    effects.statements.some(({ kind }) => SKIPS_OR_UNDOES.includes(kind)),
  );
  if (mayBeUndone || !writing.every(isRepeatable)) return undefined;

  const now = new Date();
  const edits: Edit[] = [];
  const toGuard: Replay["toGuard"][number][] = [];
  const changes = writing.map((node) => {
    const own = tokensOf(node);
    const putBefore = (statement: string): void =>
      void edits.push({ range: { start: node.range.start, end: node.range.start }, text: `${statement};\n` });
    const save = (query: string): string => {
      const table = quoteTable(stage.addCompanion());
      putBefore(`CREATE TABLE ${table} ${stage.options} AS ${query}`);
      return table;
    };
    const saveNewRows = (query: string): string => {
      if (!isProtected(target)) return save(query);
      const [table, fields] = [stage.addCompanion(), target.published?.schema?.fields ?? []];
      const names = fields.map(({ name = "" }) => quoteName(name)).join(", ");
      toGuard.push({ table, fields });
      putBefore(`INSERT INTO ${quoteTable(table)} (${names}) SELECT ${names} FROM (${query})`);
      return quoteTable(table);
    };

    edits.push(...clockEdits(own, now));
    const temporary = node.range.start === store?.start ? store.temporary : undefined;
    const statement = temporary ? temporary.storeFrom(saveNewRows(temporary.query)) : excerpt(outline.sql, node.range);
    const change = editSql(statement, clockEdits(tokenize(statement.text), now));
    const variables = variablesIn(own, scriptNames.variables);
    if (variables.length === 0) return change;
    const values = save(`SELECT ${variables.map((name) => `${name} AS ${name}`).join(", ")}`);
    const declarations = variables.map((name) => `DECLARE ${name} DEFAULT (SELECT ${name} FROM ${values});\n`);
    return joinSql(["BEGIN\n", ...declarations, scriptOf([change]), "END"]);
  });
  return { script: editSql(outline.sql, edits), changes, toGuard };
}

/** One script that makes all of the changes or none. */
export function replayScript(changes: readonly Sql[]): Sql {
  if (changes.length === 1) return scriptOf(changes);
  return joinSql(["BEGIN TRANSACTION;\n", scriptOf(changes), "COMMIT TRANSACTION;\n"]);
}

/** The plan's own store, if its filters read no third table, or a DELETE that looks at nothing but the row at hand. */
function isSettledChange(node: Statement, { store, target }: ReplayContext): boolean {
  const mentions = tableMentions(node);
  if (node.range.start !== store?.start) return node.kind === "delete" && mentions.length === 1;
  return mentions.every(
    ({ path }) => isNameOf(target, path) || fullName(tableNameOf(partsOf(path))) === fullName(store.reads),
  );
}

function mayVary(node: Statement, tokens: readonly Token[], temporaryFunctions: ReadonlySet<string>): boolean {
  const isCalled = (index: number): boolean => tokens[index + 1]?.key === "(";
  const varies = ({ key }: Token, index: number): boolean => {
    const variesWith = FUNCTIONS.get(key)?.varies;
    // The clock is stopped for the replay, but only where it is called with brackets.
    return isCalled(index) ? variesWith === "random" || temporaryFunctions.has(key) : variesWith === "clock";
  };
  const isUnknown = (part: ReturnType<typeof nodesIn>[number]): boolean =>
    part.kind === "systemVariable" || (part.kind === "call" && "name" in part && part.name.parts.length > 1);
  return tokens.some(varies) || nodesIn(node).some(isUnknown);
}

function variablesIn(tokens: readonly Token[], declared: ReadonlySet<string>): string[] {
  const names = tokens.map(({ text }) => text.replaceAll("`", "").toUpperCase());
  return [...new Set(names)].filter((name) => declared.has(name)).map(quoteName);
}
