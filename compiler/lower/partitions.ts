import { editSql, type Edit } from "../base/edit-sql.js";
import { quoteName, quoteString } from "../base/quote.js";
import { joinSql, type Sql } from "../base/sql.js";
import { fullName, quoteTable } from "../base/table-name.js";
import { partsOf, tableNameOf } from "../googlesql/statements/names.js";
import { parseQuery } from "../googlesql/syntax/index.js";
import { nodesIn, ownAlias, tableMentions, type TableMention } from "../googlesql/syntax/table-mentions.js";
import { isRecursiveQuery, wrapQuery } from "../googlesql/syntax/wrap-query.js";
import type { Action, Grain, Partitioning, PartitionInput, TableAction } from "../model/action.js";
import { isOnCalendar, partitionValue, startLiteral, type Period } from "./periods.js";
import { renderQueryAlone } from "./probes.js";
import { columnIn, everyPartition, fromConfig, scriptOf } from "./script.js";
import { renderCreate } from "./table.js";

export type PartitionedJob = TableAction & { readonly partitioning: Partitioning };

const BATCH = "sqlxc_new_rows";
/** The partition that a new row was computed for. */
const BUILT_FOR = "sqlxc_partition";
const NEW_ROWS = `SELECT * EXCEPT (${BUILT_FOR}) FROM ${BATCH}`;

/** The query parameters of a job, each with how many periods it lies after the partition's start. */
const BOUNDS = new Map([
  ["partition_start", 0],
  ["partition_end", 1],
]);

/** Stands for any period, where only the shape of the SQL matters. */
export const SAMPLE_PERIOD: Period = 0;

export function isPartitionedJob(action: Action): action is PartitionedJob {
  return action.kind === "table" && action.partitioning !== undefined;
}

/** The input that a table in the job's query is, if it is one of those that are read in part. */
export function inputAt({ path }: TableMention, { inputs }: Partitioning): PartitionInput | undefined {
  const name = fullName(tableNameOf(partsOf(path)));
  return inputs.find(({ table }) => fullName(table) === name);
}

/** Gives the job's query for any one partition: its bounds are filled in, and its inputs cut to their windows. */
export function partitionQueries({ body, partitioning }: PartitionedJob): (period: Period) => Sql {
  const { tree } = parseQuery(body.query);
  const mentions = tableMentions(tree);
  const parameters = nodesIn(tree).filter((node) => node.kind === "parameter");
  return (period) => {
    const bounds = parameters.flatMap(({ name, range }): Edit[] => {
      const offset = BOUNDS.get(name.toLowerCase());
      return offset === undefined ? [] : [{ range, text: `(${partitionValue(period + offset, partitioning)})` }];
    });
    const windows = mentions.flatMap((mention): Edit[] => {
      const input = inputAt(mention, partitioning);
      if (!input) return [];
      const alias = mention.isOwnAlias ? ` AS ${quoteName(ownAlias(mention.path))}` : "";
      return [{ range: mention.path.range, text: windowOf(input, period, partitioning.grain) + alias }];
    });
    return editSql(body.query, [...bounds, ...windows]);
  };
}

function windowOf({ table, column, before, after }: PartitionInput, period: Period, grain: Grain): string {
  const limits = [[">=", period - before] as const, ["<", period + after + 1] as const]
    .filter(([, limit]) => isOnCalendar(limit, grain))
    .map(([operator, limit]) => `${bracketed(column)} ${operator} ${startLiteral(limit, grain)}`);
  return `(SELECT * FROM ${quoteTable(table)} WHERE ${limits.join(" AND ")})`;
}

/** A line comment would swallow a bracket on its own line. */
function bracketed(sql: string): string {
  return /--|#/.test(sql) ? `(${sql}\n)` : `(${sql})`;
}

interface Batch {
  /** Each is computed by a query of its own, so its rows don't depend on which others are built with it. */
  readonly built: readonly Period[];
  /** These have no input any more. */
  readonly emptied: readonly Period[];
  /** The table is made anew, with no other partitions. */
  readonly recreates: boolean;
}

/** The script that replaces some partitions, all in one statement. */
export function renderPartitions(job: PartitionedJob, { built, emptied, recreates }: Batch): Sql {
  const { preOperations, postOperations } = job.body;
  const store = recreates
    ? renderCreate({ ...job, body: { ...job.body, query: fromConfig(job, NEW_ROWS) } })
    : fromConfig(job, replacement(job, [...built, ...emptied]));
  return scriptOf([
    ...preOperations,
    ...fillBatch(job, built),
    fromConfig(job, strayCheck(job.partitioning)),
    store,
    fromConfig(job, `DROP TABLE ${BATCH}`),
    ...postOperations,
  ]);
}

/** The statements that compute the new rows. Recursive queries cannot share one, as each must be at its top. */
function fillBatch(job: PartitionedJob, periods: readonly Period[]): Sql[] {
  const queryFor = partitionQueries(job);
  const rowsOf = (period: Period): Sql => {
    const opening = `SELECT ${partitionValue(period, job.partitioning)} AS ${BUILT_FOR}, * FROM (\n`;
    return wrapQuery(fromConfig(job, opening), queryFor(period), "\n)");
  };
  const [first = joinSql([rowsOf(SAMPLE_PERIOD), " LIMIT 0"]), ...others] = periods.map(rowsOf);
  const create = joinSql([fromConfig(job, `CREATE TEMP TABLE ${BATCH} AS\n`), first]);
  if (!isRecursiveQuery(first)) return [joinSql([create, ...others.flatMap((rows) => ["\nUNION ALL\n", rows])])];
  return [create, ...others.map((rows) => joinSql([fromConfig(job, `INSERT INTO ${BATCH}\n`), rows]))];
}

function strayCheck({ expression, grain }: Partitioning): string {
  const message = `The query gave rows outside the ${grain} being built. Keep those where ${expression} = @partition_start.`;
  return `ASSERT NOT EXISTS (
  SELECT 1 FROM ${BATCH} WHERE ${expression} IS DISTINCT FROM ${BUILT_FOR}
) AS ${quoteString(message)}`;
}

function replacement({ target, partitioning }: PartitionedJob, periods: readonly Period[]): string {
  const values = periods.map((period) => partitionValue(period, partitioning));
  return `MERGE ${quoteTable(target)}
USING (${NEW_ROWS})
ON FALSE
WHEN NOT MATCHED BY SOURCE AND ${partitioning.expression} IN (${values.join(", ")}) THEN DELETE
WHEN NOT MATCHED THEN INSERT ROW`;
}

/** A script that changes nothing and gives no rows, but has the job's columns. */
export function renderJobProbe(job: PartitionedJob): Sql {
  const query = wrapQuery(fromConfig(job, "SELECT * FROM (\n"), partitionQueries(job)(SAMPLE_PERIOD), "\n) LIMIT 0");
  return renderQueryAlone({ ...job.body, query });
}

/** A query of all of an input's rows, in which they are called `sqlxc_row`. */
export function selectFromInput(selected: string, { table, column }: PartitionInput): string {
  return `SELECT ${selected}\nFROM ${quoteTable(table)} AS sqlxc_row\nWHERE ${everyPartition(columnIn(column) ?? bracketed(column))}`;
}

/** The period of an input's row. */
export function periodSql({ column }: PartitionInput, grain: Grain): string {
  return `DATETIME_DIFF(CAST(${bracketed(column)} AS DATETIME), DATETIME '1970-01-01', ${grain.toUpperCase()})`;
}
