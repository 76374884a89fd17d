import { constants, copyFileSync } from "node:fs";
import { join } from "node:path";
import { FIXTURES_FOLDER } from "../../../analysis/index.js";
import { sqlFromText } from "../../../base/sql.js";
import { fullName, quoteTable, type TableName } from "../../../base/table-name.js";
import { wholeTable } from "../../../lower/script.js";
import { isHosted, type Action } from "../../../model/action.js";
import { blocked, isFailure, type ActionResult } from "../../../run/result.js";
import { LocalWarehouse } from "../../../warehouse/local/local-warehouse.js";
import { downstreamNames } from "../scope/links.js";
import type { Side } from "../scope/scope.js";
import { runPart } from "./run-part.js";
import { leftToGoogle, type Site, type Workshop, type WorkshopRequest } from "./workshop.js";

const OWN_DATASET = "_sqlxc_review";

/**
 * Builds the shared actions once, and gives each side a copy of the file that holds them. So every table keeps its
 * name, and nothing that one side's SQL does can reach another side.
 */
export async function withLocalWorkshop<T>(
  request: WorkshopRequest,
  work: (workshop: Workshop) => Promise<T>,
): Promise<T> {
  const { scope, scratchFolder } = request;
  const fileOf = ({ name }: Side): string => join(scratchFolder, `${name}.duckdb`);
  const opened: LocalWarehouse[] = [];
  const open = async (side: Side): Promise<LocalWarehouse> => {
    const { settings, folder } = side.version;
    const fixturesFolder = join(folder, FIXTURES_FOLDER);
    const warehouse = await LocalWarehouse.open({
      path: fileOf(side),
      defaultProject: settings.defaultDatabase,
      fixturesFolder,
    });
    opened.push(warehouse);
    return warehouse;
  };
  let tables = 0;
  const newTableName = (): TableName => ({ dataset: OWN_DATASET, name: `table_${++tables}` });

  try {
    const first = await open(scope.head);
    const actions = scope.shared.filter((action) => !isHosted(action));
    const shared = await runPart({ side: scope.head, actions, warehouse: first, listener: request.listener }, request);
    await first.close();
    for (const side of scope.rerun.actions.length > 0 ? [scope.base, scope.rerun] : [scope.base]) {
      copyFileSync(fileOf(scope.head), fileOf(side), constants.COPYFILE_FICLONE);
    }
    const home = await open(scope.head);
    const siteFor = async (side: Side): Promise<Site> =>
      localSite(side, side === scope.head ? home : await open(side), { request, workshop, home });
    const workshop: Workshop = { warehouse: home, shared, siteFor, newTableName };
    return await work(workshop);
  } finally {
    for (const warehouse of opened) await warehouse.close();
  }
}

interface Surroundings {
  readonly request: WorkshopRequest;
  readonly workshop: Workshop;
  /** The head's warehouse, where the sides are compared. */
  readonly home: LocalWarehouse;
}

function localSite(side: Side, warehouse: LocalWarehouse, { request, workshop, home }: Surroundings): Site {
  const failureAbove = failuresAbove(side, workshop.shared);
  return {
    leftOut: side.actions.filter(isHosted).map(leftToGoogle),
    warehouse,
    nameOf: (table) => table,

    async run(wanted, listener) {
      const runnable = wanted.filter((action) => !isHosted(action));
      const actions = runnable.filter((action) => !failureAbove(action));
      const held = runnable.filter(failureAbove).map((action) => blocked(action, failureAbove(action)));
      return [...(await runPart({ side, actions, warehouse, listener }, request)), ...held];
    },

    async read(table, storage) {
      const columns = (await warehouse.describe(table))?.columns;
      if (!columns) return undefined;
      const from = wholeTable(table, storage);
      if (warehouse === home) return { from, columns };
      const copy = workshop.newTableName();
      await home.copyFrom(warehouse, sqlFromText(`SELECT * FROM ${from}`), copy);
      return { from: quoteTable(copy), columns };
    },
  };
}

function failuresAbove({ links }: Side, shared: readonly ActionResult[]): (action: Action) => Action | undefined {
  const failures = shared
    .filter((result) => isFailure(result) && !result.blockedBy)
    .map(({ action }) => ({ action, below: downstreamNames([links], [action]) }));
  return ({ target }) => failures.find(({ below }) => below.has(fullName(target)))?.action;
}
