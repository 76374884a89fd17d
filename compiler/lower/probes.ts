// A probe is a script that looks at a plan's new rows and changes nothing that lasts. So it leaves out the write, the
// post-operations, and every pre-operation whose effect would outlast the script.
import type { Place } from "../base/source.js";
import { excerpt, placeInSql, type Sql } from "../base/sql.js";
import { shortName, type TableName } from "../base/table-name.js";
import { partsOf, tableNameOf } from "../googlesql/statements/names.js";
import { parseScript } from "../googlesql/syntax/index.js";
import { tableMentions } from "../googlesql/syntax/table-mentions.js";
import type { Path, Statement } from "../googlesql/syntax/tree/index.js";
import { wrapQuery } from "../googlesql/syntax/wrap-query.js";
import type { Body } from "../model/action.js";
import { bodyOf, type IncrementPlan, type QueryWrite, type WritePlan } from "./build-plan.js";
import { deletableRows, newRowsAsStored } from "./incremental.js";
import { partitionQueries, SAMPLE_PERIOD } from "./partitions.js";
import { fromConfig, rowIdentity, scriptOf, wholeTable } from "./script.js";

/** Gives no rows, but has the columns of the plan's new rows. */
export function renderColumnProbe(plan: WritePlan<QueryWrite>): Sql {
  const { action, write } = plan;
  const rows = write.kind === "replacePartitions" ? partitionQueries(write)(SAMPLE_PERIOD) : write.query;
  const query = wrapQuery(fromConfig(action, "SELECT * FROM (\n"), rows, "\n) LIMIT 0");
  return renderQueryAlone({ ...bodyOf(plan), query });
}

/** Gives a row unless storing the plan's new rows would leave the table as it is. */
export function renderNewsProbe(plan: IncrementPlan): Sql {
  const { action, write } = plan;
  const row = rowIdentity(write.change.columns.map(({ name }) => name));
  const stored = `SELECT ${row} FROM ${wholeTable(write.table, write.storage)}`;
  // A merge leaves a row that is there already, but refuses one that comes twice.
  const mayRepeat =
    write.kind === "merge" && write.on !== "partition" && !write.updatePartitionFilter && write.predicates.length === 0;
  const isNew = `sqlxc_row NOT IN (${stored})`;
  const deletable = deletableRows(write);
  const mayGo = deletable ? ` UNION ALL SELECT ${row}, FALSE FROM ${deletable}` : "";
  const closing = mayGo + (mayRepeat ? `) GROUP BY sqlxc_row HAVING COUNTIF(sqlxc_is_given) != 1 OR ${isNew}` : ")");
  const opening = `SELECT 1 FROM (SELECT ${row} AS sqlxc_row, TRUE AS sqlxc_is_given FROM (\n`;
  const query = wrapQuery(fromConfig(action, opening), newRowsAsStored(write, action), `\n)${closing} LIMIT 1`);
  return renderQueryAlone({ ...bodyOf(plan), query });
}

/** The query, after those pre-operations that it may need: variables, and temporary tables and functions. */
export function renderQueryAlone({ preOperations, query }: Body): Sql {
  return scriptOf([...statementsAmong(preOperations, lastsOnlyForTheScript), query]);
}

export function statementsAmong(operations: readonly Sql[], isWanted: (statement: Statement) => boolean): Sql[] {
  const script = scriptOf(operations);
  return parseScript(script)
    .tree.filter(isWanted)
    .map(({ range }) => excerpt(script, range));
}

/**
 * The place of a pre-operation that `renderQueryAlone` leaves out, though the query might see its effect. Changing the
 * rows of the action's own table is none such, as long as nothing else reads them.
 */
export function unseenPreOperation({ preOperations, query }: Body, own: TableName): Place | undefined {
  const script = scriptOf([...preOperations, query]);
  const statements = parseScript(script).tree;
  const isOwn = (path: Path): boolean => shortName(tableNameOf(partsOf(path))) === shortName(own);
  const leftOut = statements.slice(0, -1).filter((statement) => !lastsOnlyForTheScript(statement));
  const isRead = statements.some((one) => !leftOut.includes(one) && tableMentions(one).some(({ path }) => isOwn(path)));
  const unseen = leftOut.find(
    (one) => one.kind !== "assert" && (isRead || !("target" in one && one.target && isOwn(one.target))),
  );
  return unseen && placeInSql(script, unseen.range);
}

function lastsOnlyForTheScript(statement: Statement): boolean {
  switch (statement.kind) {
    case "declare":
    case "set":
      return true;
    case "createTable":
    case "createFunction":
      return statement.temporary;
    default:
      return false;
  }
}
