import { sqlFromText } from "../base/sql.js";
import { parseScript } from "../googlesql/syntax/index.js";
import type { ScriptResult } from "../warehouse/warehouse.js";
import { withWarehouse, type WarehouseRequest } from "./open-warehouse.js";

export function onlyReads(script: string): boolean {
  return parseScript(sqlFromText(script)).tree.every(({ kind }) => kind === "query");
}

/** Runs a script. One that only reads shares the local file with other readers. */
export function runQuery(text: string, request: WarehouseRequest): Promise<ScriptResult> {
  const script = sqlFromText(text);
  const readOnly = onlyReads(text);
  return withWarehouse({ ...request, readOnly }, (warehouse) => warehouse.execute(script));
}
