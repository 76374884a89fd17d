// A partitioned job runs its query once for each partition, on inputs that are cut to that partition's window. A row that
// falls outside the partition it was computed for is an error, so replacing some partitions never disturbs the others.
import { editSql, joinSql, type Edit, type Sql } from "../base/sql.js";
import { fullName, quoteName, quoteString, quoteTable, withDefaultProject } from "../base/table-name.js";
import { partsOf, tableNameOf } from "../googlesql/statements/names.js";
import { parseQuery } from "../googlesql/syntax/index.js";
import { nodesIn, ownAlias, tableMentions, type TableMention } from "../googlesql/syntax/table-mentions.js";
import { isRecursiveQuery, wrapQuery } from "../googlesql/syntax/wrap-query.js";
import type { Action, Grain, Partitioning, PartitionInput, TableAction } from "../model/action.js";
import type { ReplacePartitions, WritePlan } from "./build-plan.js";
import { isOnCalendar, partitionValue, startLiteral, type Period } from "./periods.js";
import type { Statements } from "./render.js";
import { columnIn, everyPartition, fromConfig, NEW_ROWS } from "./script.js";
import { createStatement } from "./table.js";

export type PartitionedJob = TableAction & { readonly partitioning: Partitioning };

/** The partition that a new row was computed for. */
const BUILT_FOR = "sqlxc_partition";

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

/** Before it can be run, the write must be given the `periods` that are due. */
export function lowerJob(job: PartitionedJob): WritePlan<ReplacePartitions> {
  const { target: table, storage, partitioning, body } = job;
  const periods = { built: [SAMPLE_PERIOD], emptied: [], recreates: true };
  const write = { kind: "replacePartitions", table, storage, query: body.query, partitioning, periods } as const;
  return { action: job, before: body.preOperations, write, after: body.postOperations };
}

/** The input that a table in the job's query is, if it is one of those that are read in part. */
export function inputAt({ path }: TableMention, job: ReplacePartitions): PartitionInput | undefined {
  // A name such as `dataset.table` lies in the job's own project.
  const name = fullName(withDefaultProject(tableNameOf(partsOf(path)), job.table.project));
  return job.partitioning.inputs.find(({ table }) => fullName(withDefaultProject(table, job.table.project)) === name);
}

/** Gives the job's query for any one partition: its bounds are filled in, and its inputs cut to their windows. */
export function partitionQueries(write: ReplacePartitions): (period: Period) => Sql {
  const { query, partitioning } = write;
  const { tree } = parseQuery(query);
  const mentions = tableMentions(tree);
  const parameters = nodesIn(tree).filter((node) => node.kind === "parameter");
  return (period) => {
    const bounds = parameters.flatMap(({ name, range }): Edit[] => {
      const offset = BOUNDS.get(name.toLowerCase());
      return offset === undefined ? [] : [{ range, text: `(${partitionValue(period + offset, partitioning)})` }];
    });
    const windows = mentions.flatMap((mention): Edit[] => {
      const input = inputAt(mention, write);
      if (!input) return [];
      const alias = mention.isOwnAlias ? ` AS ${quoteName(ownAlias(mention.path))}` : "";
      return [{ range: mention.path.range, text: windowOf(input, period, partitioning.grain) + alias }];
    });
    return editSql(query, [...bounds, ...windows]);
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

export function partitionStatements(write: ReplacePartitions, action: Action): Statements {
  const first = [...computeNewRows(write, action), fromConfig(action, strayCheck(write.partitioning))];
  const last = [fromConfig(action, `DROP TABLE ${NEW_ROWS}`)];
  const query = `SELECT * EXCEPT (${BUILT_FOR}) FROM ${NEW_ROWS}`;
  if (write.periods.recreates) {
    const create = createStatement({ ...write, object: "TABLE", query: fromConfig(action, query) }, action);
    return { first: [...first, create], last };
  }
  const statement = fromConfig(action, replacement(write, query));
  const storeFrom = (saved: string): Sql => fromConfig(action, replacement(write, `SELECT * FROM ${saved}`));
  return { first, store: { statement, reads: tableNameOf([NEW_ROWS]), temporary: { query, storeFrom } }, last };
}

/** The statements that compute the new rows. Recursive queries cannot share one, as each must be at its top. */
function computeNewRows(write: ReplacePartitions, action: Action): Sql[] {
  const queryFor = partitionQueries(write);
  const rowsOf = (period: Period): Sql => {
    const opening = `SELECT ${partitionValue(period, write.partitioning)} AS ${BUILT_FOR}, * FROM (\n`;
    return wrapQuery(fromConfig(action, opening), queryFor(period), "\n)");
  };
  const [first = joinSql([rowsOf(SAMPLE_PERIOD), " LIMIT 0"]), ...others] = write.periods.built.map(rowsOf);
  const create = joinSql([fromConfig(action, `CREATE TEMP TABLE ${NEW_ROWS} AS\n`), first]);
  if (!isRecursiveQuery(first)) return [joinSql([create, ...others.flatMap((rows) => ["\nUNION ALL\n", rows])])];
  return [create, ...others.map((rows) => joinSql([fromConfig(action, `INSERT INTO ${NEW_ROWS}\n`), rows]))];
}

function strayCheck({ expression, grain }: Partitioning): string {
  const message = `The query gave rows outside the ${grain} being built. Keep those where ${expression} = @partition_start.`;
  return `ASSERT NOT EXISTS (
  SELECT 1 FROM ${NEW_ROWS} WHERE ${expression} IS DISTINCT FROM ${BUILT_FOR}
) AS ${quoteString(message)}`;
}

function replacement({ table, partitioning, periods }: ReplacePartitions, rows: string): string {
  const values = [...periods.built, ...periods.emptied].map((period) => partitionValue(period, partitioning));
  return `MERGE ${quoteTable(table)}
USING (${rows})
ON FALSE
WHEN NOT MATCHED BY SOURCE AND ${partitioning.expression} IN (${values.join(", ")}) THEN DELETE
WHEN NOT MATCHED THEN INSERT ROW`;
}

/** A query of all of an input's rows, in which they are called `sqlxc_row`. */
export function selectFromInput(selected: string, { table, column }: PartitionInput): string {
  return `SELECT ${selected}\nFROM ${quoteTable(table)} AS sqlxc_row\nWHERE ${everyPartition(columnIn(column) ?? bracketed(column))}`;
}

/** The period of an input's row. */
export function periodSql({ column }: Pick<PartitionInput, "column">, grain: Grain): string {
  return `DATETIME_DIFF(CAST(${bracketed(column)} AS DATETIME), DATETIME '1970-01-01', ${grain.toUpperCase()})`;
}
