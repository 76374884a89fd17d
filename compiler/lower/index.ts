import { joinSql, type Sql } from "../base/sql.js";
import type { Action } from "../model/action.js";
import { isMerged, renderKeyCheck, type KeyCheckOptions } from "./incremental.js";
import { isPartitionedJob, renderPartitions, SAMPLE_PERIOD } from "./partitions.js";
import { fromConfig, scriptOf, wholeTable } from "./script.js";
import { renderCreate, type QueryAction } from "./table.js";

/** The BigQuery SQL that an action runs in an empty warehouse, if it runs any. */
export function renderAction(action: Action): Sql | undefined {
  if (isPartitionedJob(action)) {
    const note = `-- Built one ${action.partitioning.grain} at a time. The first of 1970 stands for each.\n`;
    const script = renderPartitions(action, { built: [SAMPLE_PERIOD], emptied: [], recreates: true });
    return joinSql([fromConfig(action, note), script]);
  }
  switch (action.kind) {
    case "table":
    case "view":
    case "incremental":
      return renderBuild(action);
    case "operations":
      return scriptOf(action.queries);
    case "assertion":
      return scriptOf([action.query]);
    case "load":
      return fromConfig(action, `-- Loaded from ${JSON.stringify(action.source.from)}.\n`);
    case "source":
      return fromConfig(action, "-- Created from its fields, and filled by others.\n");
    default:
      return undefined;
  }
}

/** One script that makes the table or view anew, so that its parts share their variables. */
export function renderBuild(action: QueryAction, options: KeyCheckOptions = {}): Sql {
  const { preOperations, postOperations } = action.body;
  const isKeyed = action.kind === "incremental" && isMerged(action);
  const checks = isKeyed
    ? [fromConfig(action, renderKeyCheck(action, wholeTable(action.target, action.storage), options))]
    : [];
  return scriptOf([...preOperations, renderCreate(action), ...checks, ...postOperations]);
}
