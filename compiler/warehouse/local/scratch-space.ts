import { constants, copyFileSync } from "node:fs";
import { join } from "node:path";
import { sqlFromText } from "../../base/sql.js";
import { quoteTable, type TableName } from "../../base/table-name.js";
import type { Branch, ScratchProject, ScratchRequest, ScratchSpace, WarehouseRequest } from "../index.js";
import type { LocalWarehouse } from "./index.js";

const OWN_DATASET = "_sqlxc_review";

/** Each fork is a copy of the main file. So every table keeps its name, and no branch's SQL can reach another branch. */
export async function withScratchFiles<T>(
  request: ScratchRequest,
  openFile: (request: WarehouseRequest) => Promise<LocalWarehouse>,
  work: (space: ScratchSpace) => Promise<T>,
): Promise<T> {
  const mainFile = join(request.scratchFolder, "main.duckdb");
  const opened: LocalWarehouse[] = [];
  const open = async (
    { projectFolder, settings, madeUpFolder }: ScratchProject,
    path: string,
  ): Promise<LocalWarehouse> => {
    const warehouse = await openFile({ projectFolder, settings, madeUpFolder, warehouse: path });
    opened.push(warehouse);
    return warehouse;
  };
  let main: Promise<LocalWarehouse> | undefined;
  const openMain = (): Promise<LocalWarehouse> => (main ??= open(request, mainFile));
  let tables = 0;
  const newTableName = (): TableName => ({ dataset: OWN_DATASET, name: `table_${++tables}` });

  async function fork(project: ScratchProject): Promise<Branch> {
    // Only a closed file is sure to hold all that was committed.
    if (main) await (await main).close();
    main = undefined;
    const path = join(request.scratchFolder, `fork-${opened.length}.duckdb`);
    copyFileSync(mainFile, path, constants.COPYFILE_FICLONE);
    const warehouse = await open(project, path);
    const shareWithMain = async (from: string): Promise<string> => {
      const copy = newTableName();
      await (await openMain()).copyFrom(warehouse, sqlFromText(`SELECT * FROM ${from}`), copy);
      return quoteTable(copy);
    };
    return { warehouse, shareWithMain };
  }

  try {
    await openMain();
    return await work({
      main: async () => ({ warehouse: await openMain(), shareWithMain: async (from) => from }),
      fork,
      newTableName,
    });
  } finally {
    for (const warehouse of opened) await warehouse.close();
  }
}
