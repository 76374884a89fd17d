// `renamedFrom` carries a stored table, or a stored column, over to its new name. That comes before anything else in the
// table's step, and stays even if the step then fails. Each rename is one change to the warehouse, and is due only while
// the former name is there and the new one is not, so a run that is cut short leaves the rest to the next.
//
// What only looks ahead (`plan`, the refusals before a run, `migrate --plan`) reads the warehouse through `asRenamed`.
import { rewriteAction } from "../analysis/order/action-sql.js";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { editSql, type Edit, type Sql } from "../base/sql.js";
import { fullName, isSameTable, quoteTable, shortName, type TableName } from "../base/table-name.js";
import { nameEdit, redirectNames } from "../environment/index.js";
import { effectsOf, parseScriptOrExpression } from "../googlesql/statements/script-effects.js";
import { tokenize } from "../googlesql/syntax/index.js";
import {
  dueRenames,
  renameByRewriting,
  renamedColumns,
  renamedRows,
  renamedSchema,
  renameInPlace,
  type DueRename,
} from "../lower/rename.js";
import { fromConfig } from "../lower/script.js";
import { columnRenamesOf, type Action } from "../model/action.js";
import { writerOf } from "../model/audits.js";
import type { Graph } from "../model/graph.js";
import { diffSchemas } from "../model/schema-diff.js";
import { schemaFrom, type StoredSchema } from "../model/schema.js";
import { overriding } from "../warehouse/fence.js";
import type { Provenance } from "../warehouse/provenance.js";
import { usingDraft, type Session, type StoredTable, type Warehouse } from "../warehouse/warehouse.js";
import { keepsEarlierRows } from "./kept-rows.js";
import { fingerprintsOf, recordIn } from "./skipping/fingerprint.js";

/** What is still to be renamed of one action's table. */
export interface Renaming {
  readonly action: Action;
  /** The table as it is now, which may be under a former name. */
  readonly stored: StoredTable;
  readonly schema: StoredSchema;
  readonly movesTable: boolean;
  readonly columns: readonly DueRename[];
}

export const formerTablesOf = ({ target, renamedFrom = [] }: Action): TableName[] =>
  renamedFrom.map((name) => ({ ...target, name }));

async function formerTable(action: Action, warehouse: Warehouse): Promise<StoredTable | undefined> {
  const found = await Promise.all(formerTablesOf(action).map((table) => warehouse.describe(table)));
  return found.find((stored) => stored?.kind === "table");
}

/** Undefined if there is nothing to rename. It asks the warehouse nothing about an action with no `renamedFrom`. */
export async function findRenaming(action: Action, graph: Graph, warehouse: Warehouse): Promise<Renaming | undefined> {
  const owner = writerOf(action, graph) ?? action;
  const renames = columnRenamesOf(owner);
  if (!("storage" in action) || action.kind === "view" || renames.length + formerTablesOf(action).length === 0) {
    return undefined;
  }
  const own = await warehouse.describe(action.target);
  const stored = own ?? (await formerTable(action, warehouse));
  const schema = stored?.kind === "table" ? await warehouse.describeSchema(stored.table) : undefined;
  if (!stored || !schema) return undefined;
  // Any other table gets its new columns with its new rows. But policy tags are kept by their column's name.
  const keepsColumns = keepsEarlierRows(owner) || owner.kind === "source" || schema.hasPolicyTags;
  const columns = keepsColumns ? dueRenames(schema.columns, renames) : [];
  return own && columns.length === 0 ? undefined : { action, stored, schema, movesTable: !own, columns };
}

/** For people, each as a clause. */
export function describeRenaming({ action, stored, movesTable, columns }: Renaming): string[] {
  return [
    ...(movesTable ? [`rename ${shortName(stored.table)} to ${action.target.name}`] : []),
    ...columns.map(({ path, from }) => `rename the column ${path.with(-1, from).join(".")} to ${path.at(-1)}`),
  ];
}

export function renamingNote(renaming: Renaming): Diagnostic {
  const message = `To keep the stored rows, the run will ${describeRenaming(renaming).join(", and ")}.`;
  return { code: "renamed", severity: "note", message };
}

/** A table that was built under its new name before it got `renamedFrom` lacks the rows of the former one. */
export async function strandedWarnings(action: Action, warehouse: Warehouse): Promise<Diagnostic[]> {
  const former = await formerTable(action, warehouse);
  if (!former?.rowCount || !(await warehouse.describe(action.target))) return [];
  const [from, to] = [shortName(former.table), shortName(action.target)];
  const message = `${to} does not take over the rows of ${from}, as both tables exist.`;
  const hint = `To take them over, drop ${to}. If they are not needed, drop ${from}.`;
  return [{ code: "not-renamed", severity: "warning", message, hint }];
}

/** Throws a `UserError`, and changes nothing, if one of the renames cannot be made. */
export async function applyRenaming(renaming: Renaming, warehouse: Warehouse): Promise<void> {
  const { action, stored, movesTable } = renaming;
  const statement = columnStatement(renaming);
  const provenance = provenanceAfter(renaming);
  if (movesTable) await warehouse.rename(stored.table, action.target.name, provenance);
  if (!statement) return;
  if (!statement.rewrites) return void (await warehouse.sessionFor(action).execute(statement.sql));
  await usingDraft(warehouse.draft(action.target, { action, audited: true }), async (draft) => {
    // The new rows are not yet in it, so it must not pass for up to date.
    const build = recordIn(provenance);
    const kept = { ...provenance, build: build && { ...build, config: "" } };
    draft.recordIntent(kept);
    await draft.execute(statement.sql);
    await draft.publish({ provenance: kept, description: action.description, columns: action.columns });
  });
}

/** Undefined if no column is renamed. Throws a `UserError` if BigQuery could not do it without a loss. */
export function columnStatement({ action, schema, columns }: Renaming): { sql: Sql; rewrites: boolean } | undefined {
  if (columns.length === 0 || !("storage" in action)) return undefined;
  const refuse = (cause: string, hint: string): never => {
    const message = `The columns of ${shortName(action.target)} cannot be renamed, as ${cause}.`;
    throw new UserError({ code: "cannot-rename", message, hint, place: action.place });
  };
  if (schema.hasRowPolicies) refuse("it has row access policies", "Drop the policies, run, and create them again.");
  const inPlace = renameInPlace(action.target, schema, columns);
  if (inPlace) return { sql: fromConfig(action, inPlace), rewrites: false };

  // A rewrite passes policy tags on by their columns' names, so a renamed column would lose its own.
  if (schema.hasPolicyTags) {
    const hint = "Keep the stored name, and give the new one in a view.";
    refuse("BigQuery cannot do that in place, and a copy might lose the table's policy tags", hint);
  }
  const wanted = renamedSchema(schema, columns);
  const differences = diffSchemas(wanted, schemaFrom(wanted.columns, action.storage));
  if (differences.some(({ kind }) => kind === "partitioning" || kind === "expiration")) {
    const cause = "that rewrites the table, and its config also changes its partitions";
    refuse(cause, "Give the config the stored table's partitioning and expiry, under the new names.");
  }
  return { sql: fromConfig(action, renameByRewriting(action.target, schema, wanted, action.storage)), rewrites: true };
}

/** The table's provenance, in which its own former name no longer counts as a difference. */
function provenanceAfter({ action, stored: { table, provenance }, movesTable }: Renaming): Provenance | undefined {
  if (!provenance || !movesTable) return provenance;
  const former = { ...action.target, name: table.name };
  const files = Object.entries(provenance.files ?? {}).map(([load, signature]): [string, string] => [
    load === fullName(former) ? fullName(action.target) : load,
    signature,
  ]);
  const record = recordIn(provenance);
  const isSameSql = record?.sql === fingerprintsOf(underFormerName(action, table.name)).sql;
  const build = record && isSameSql ? { ...record, sql: fingerprintsOf(action).sql } : provenance.build;
  return {
    ...provenance,
    ...(provenance.files && { files: Object.fromEntries(files) }),
    build,
    renamedFrom: action.renamedFrom,
  };
}

/** The action with SQL that calls its own table by that name. */
export function underFormerName(action: Action, name: string): Action {
  const homeOf = (table: TableName): TableName | undefined =>
    isSameTable(table, action.target) ? { ...action.target, name } : undefined;
  return rewriteAction(action, { edits: (sql) => redirectNames(sql, homeOf) });
}

/** The renamings of the actions that need one, by the full name of each one's table. */
export type Renamings = ReadonlyMap<string, Renaming>;

export async function findRenamings(actions: Iterable<Action>, graph: Graph, warehouse: Warehouse): Promise<Renamings> {
  const found = await Promise.all([...actions].map((action) => findRenaming(action, graph, warehouse)));
  return new Map(found.flatMap((renaming) => (renaming ? [[fullName(renaming.action.target), renaming]] : [])));
}

/** The warehouse as it will read once the renamings are made. It is only for reading. */
export function asRenamed(warehouse: Warehouse, renamings: Renamings): Warehouse {
  if (renamings.size === 0) return warehouse;
  const vacated = new Set([...renamings.values()].map(({ stored }) => fullName(stored.table)));
  const describe = async (table: TableName): Promise<StoredTable | undefined> => {
    const renaming = renamings.get(fullName(table));
    if (!renaming) return vacated.has(fullName(table)) ? undefined : warehouse.describe(table);
    const columns = renamedColumns(renaming.stored.columns, renaming.columns);
    return { ...renaming.stored, table, columns, provenance: provenanceAfter(renaming) };
  };
  const reading = (session: Session): Pick<Session, "execute"> => ({
    execute: (script) => session.execute(editSql(script, readsAsRenamed(script, renamings))),
  });
  return overriding(warehouse, {
    ...reading(warehouse),
    sessionFor: (action) => overriding(warehouse.sessionFor(action), reading(warehouse.sessionFor(action))),
    describe,
    recall: async (name) =>
      renamings.has(fullName(name)) ? (await describe(name))?.provenance : warehouse.recall(name),
    describeSchema: async (table) => {
      const renaming = renamings.get(fullName(table));
      return renaming ? renamedSchema(renaming.schema, renaming.columns) : warehouse.describeSchema(table);
    },
  });
}

/** Makes the SQL read each of the renamings' tables as it is stored, but under its new names. */
export function readsAsRenamed(sql: Sql, renamings: ReadonlyMap<string, Pick<Renaming, "stored" | "columns">>): Edit[] {
  return effectsOf(parseScriptOrExpression(sql).tree).mentions.flatMap((mention) => {
    const renaming = renamings.get(fullName(mention.table));
    if (!renaming || mention.use !== "read") return [];
    const { stored, columns } = renaming;
    return nameEdit(mention, tokenize(sql.text), renamedRows(quoteTable(stored.table), stored.columns, columns));
  });
}
