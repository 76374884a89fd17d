import { UserError } from "../../../base/diagnostic.js";
import type { TableName } from "../../../base/table-name.js";
import type { CatalogFunction } from "../../../googlesql/analysis/catalog.js";
import type { Dataset, TableShape } from "../../../googlesql/statements/definitions.js";
import type * as effects from "../../../googlesql/statements/effect.js";
import { displayName, isTemporary, pathOf } from "../../../googlesql/statements/names.js";
import type { Translation } from "../../../translate/translation.js";
import type { ObjectKind } from "../entries.js";
import type { LocalSession } from "../session.js";
import { failure } from "./errors.js";
import { placingFailure, translate, type Frame } from "./run.js";

export type Definition =
  | effects.CreateTableEffect
  | effects.AlterTableEffect
  | effects.CreateObjectEffect
  | effects.AlterDatasetEffect
  | effects.DropEffect;

const alreadyExists = (object: string, name: TableName): UserError =>
  new UserError({
    code: "already-exists",
    message: `The ${object} ${displayName(name)} already exists.`,
    hint: object === "dataset" ? "Add IF NOT EXISTS." : "Drop it first, or create it with OR REPLACE or IF NOT EXISTS.",
  });

const notFound = (object: string, name: TableName): UserError =>
  new UserError({ code: "not-found", message: `The ${object} ${displayName(name)} was not found.` });

function objectOf({ kind, details }: TableShape): string {
  if (details?.snapshot) return "snapshot table";
  return details?.materialized ? "materialized view" : kind;
}

/** A fixture stands for a table that BigQuery has. */
async function hasFixture(session: LocalSession, table: TableName): Promise<boolean> {
  return session.analyse((catalog) => catalog.table(pathOf(table))?.kind === "table");
}

async function createTable(frame: Frame, { table, shape, ifExists, query }: effects.CreateTableEffect): Promise<void> {
  const { session } = frame.run;
  const existing = session.find(table);
  if (ifExists === "keep" && (existing ?? (await hasFixture(session, table)))) return;
  if (existing && ifExists === "fail") throw alreadyExists(objectOf(existing), table);
  // An action may change its type, as a run drops what is in its way.
  if (existing && objectOf(existing) !== objectOf(shape) && !session.isDrafted(session.qualify(table))) {
    const message = `${displayName(table)} is a ${objectOf(existing)}, so a ${objectOf(shape)} cannot replace it.`;
    throw failure(message, "Drop it first.");
  }
  // A view is translated too, so that what can't run is refused where it is written.
  const create = async (rows?: Translation): Promise<void> => {
    if (shape.kind === "view") await session.createView({ ...shape, table });
    else await session.createTable({ ...shape, table }, rows);
  };
  await (query ? placingFailure(frame, (within) => translate(within, query), create) : create());
}

async function alterTable(frame: Frame, { table, shape, query, newName }: effects.AlterTableEffect): Promise<void> {
  const { session } = frame.run;
  if (newName && session.find(newName)) throw alreadyExists("table", newName);
  await session.state.atomically(async () => {
    await session.alter({ ...shape, table }, query && (() => translate(frame, query)));
    if (newName) await session.rename(table, newName);
  });
}

/** What is in a dataset, each with the way to drop it. */
function contentsOf(session: LocalSession, dataset: TableName): (() => Promise<void>)[] {
  const project = dataset.project ?? session.defaultProject;
  const isInside = (name: TableName): boolean =>
    name.dataset === dataset.dataset && (!project || name.project === project);
  const tables = session.list().filter(({ table }) => isInside(table));
  const routines = (["function", "procedure"] as const).flatMap((kind) =>
    session.listObjects(kind).flatMap(({ name }) => (isInside(name) ? [() => session.dropObject(kind, name)] : [])),
  );
  return [
    ...tables.map(
      ({ table }) =>
        () =>
          session.drop(table),
    ),
    ...routines,
  ];
}

/** A dataset needs no CREATE SCHEMA here: it is also there as soon as something is in it. */
function objectExists(session: LocalSession, object: ObjectKind, name: TableName): boolean {
  return (
    session.findObject(object, name) !== undefined || (object === "dataset" && contentsOf(session, name).length > 0)
  );
}

async function createObject(session: LocalSession, effect: effects.CreateObjectEffect): Promise<void> {
  const { object, name, ifExists, definition } = effect;
  if (ifExists === "replace" || !objectExists(session, object, name))
    return session.putObject(object, name, definition);
  if (ifExists === "fail") throw alreadyExists(object, name);
}

async function alterDataset(
  session: LocalSession,
  { name, ifExists, options }: effects.AlterDatasetEffect,
): Promise<void> {
  if (ifExists && !objectExists(session, "dataset", name)) return;
  const old = session.findObject<Dataset>("dataset", name);
  await session.putObject("dataset", name, { options: { ...old?.options, ...options } } satisfies Dataset);
}

async function dropDataset(session: LocalSession, { name, cascade }: effects.DropEffect): Promise<void> {
  const contents = contentsOf(session, name);
  if (contents.length > 0 && !cascade) {
    throw failure(`The dataset ${name.dataset} is not empty.`, "Add CASCADE to drop all that is in it too.");
  }
  await session.state.atomically(async () => {
    for (const dropOne of contents) await dropOne();
    await session.dropObject("dataset", name);
  });
}

/** What has the name, as DROP would call it; undefined if nothing does. */
function droppable(session: LocalSession, { object, name }: effects.DropEffect): string | undefined {
  if (object === "SCHEMA") return objectExists(session, "dataset", name) ? "schema" : undefined;
  if (object === "PROCEDURE") return session.findObject("procedure", name) && "procedure";
  if (object.endsWith("FUNCTION")) {
    const routine = session.findObject<CatalogFunction>("function", name);
    return routine && (routine.kind === "table" ? "table function" : "function");
  }
  const table = session.find(name);
  return table && objectOf(table);
}

async function drop(session: LocalSession, effect: effects.DropEffect): Promise<void> {
  const { name, ifExists } = effect;
  const [wanted, found] = [effect.object.toLowerCase(), droppable(session, effect)];
  if (!found && wanted === "table" && (await hasFixture(session, name))) {
    const message = `Dropping ${displayName(name)} is not supported by the local engine, as a fixture stands in for it.`;
    throw new UserError({ code: "unsupported", message, hint: "If the project makes this table, delete the fixture." });
  }
  if (!found && ifExists) return;
  if (!found) throw notFound(wanted, name);
  if (found !== wanted)
    throw failure(`${displayName(name)} is a ${found}, not a ${wanted}.`, `Use DROP ${found.toUpperCase()}.`);
  if (wanted === "schema") return dropDataset(session, effect);
  if (wanted === "procedure") return session.dropObject("procedure", name);
  return wanted.endsWith("function") ? session.dropObject("function", name) : session.drop(name);
}

/** Carries out DDL. */
export async function define(frame: Frame, effect: Definition): Promise<void> {
  const { session } = frame.run;
  if (session.inTransaction && !isTemporary("table" in effect ? effect.table : effect.name)) {
    throw failure("Within a transaction, only temporary tables and functions can be created, altered or dropped.");
  }
  switch (effect.kind) {
    case "createTable":
      return createTable(frame, effect);
    case "alterTable":
      return alterTable(frame, effect);
    case "createObject":
      return createObject(session, effect);
    case "alterDataset":
      return alterDataset(session, effect);
    case "drop":
      return drop(session, effect);
  }
}
