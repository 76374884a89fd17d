// The ways in which sqlxc publishes, each as a tiny project that is run a few times. They are plain SQLX, so they take
// the same path as a user's tables, on any engine.

import type { Status } from "../../run/result.js";

export interface TrialStep {
  /** The actions to write before the run, by name, and data files by their path. Those of earlier steps stay. */
  readonly files?: Readonly<Record<string, string>>;
  /** The step is a rollback of the table, and no run. */
  readonly rollsBack?: boolean;
  /** How the table's action should end. If not set, it must succeed, and the rows tell whether skipping it was right. */
  readonly status?: Status;
  /** The column `n` of the table afterwards, in order. */
  readonly numbers?: readonly number[];
}

export interface Trial {
  /** With underscores for its hyphens, it is the name of the table, and the start of the name of any other. */
  readonly id: string;
  readonly title: string;
  readonly steps: readonly TrialStep[];
}

export const tableOf = ({ id }: Pick<Trial, "id">): string => id.replaceAll("-", "_");

const AUDIT = 'assertions: { rowConditions: ["n > 0"] }';
const BY_DAY = 'bigquery: { partitionBy: "DATE(ts)" }';

const sqlx = (type: string, config: readonly string[], query: string): string =>
  `config { ${[`type: "${type}"`, ...config].join(", ")} }\n${query}\n`;

/** A row for each number. Its id is the last digit, and its time is that many days ago, which the sandbox still keeps. */
function rows(numbers: readonly number[], { id = "id", more = "" } = {}): string {
  const today = `TIMESTAMP '${new Date().toISOString().slice(0, "yyyy-mm-dd".length)}'`;
  const time = `TIMESTAMP_SUB(${today}, INTERVAL MOD(n, 10) DAY)`;
  return `SELECT MOD(n, 10) AS ${id}, n, ${time} AS ts${more} FROM UNNEST([${numbers.join(", ")}]) AS n`;
}

type Version = Omit<TrialStep, "files"> & { readonly sqlx?: string };

/** A trial of one action, which each step may write anew. */
function ofOneAction(id: string, title: string, versions: readonly Version[]): Trial {
  const steps = versions.map(({ sqlx, ...step }) => ({ ...step, files: sqlx ? { [tableOf({ id })]: sqlx } : {} }));
  return { id, title, steps };
}

/** The action is built from the rows 1 and 2, and then from 12 and 13, of which 12 has the id and the day of 2. */
function builtTwice(type: string, config: readonly string[], numbers: readonly number[]): Version[] {
  return [{ sqlx: sqlx(type, config, rows([1, 2])) }, { sqlx: sqlx(type, config, rows([12, 13])), numbers }];
}

const REPARTITIONED: readonly Version[] = [
  { sqlx: sqlx("table", [], rows([1])) },
  { sqlx: sqlx("table", [BY_DAY], rows([2])), numbers: [2] },
];

export function trials(): Trial[] {
  const keyed = (id: string): string => `uniqueKey: ["${id}"], primaryKey: ["${id}"]`;
  const synchronized = ['onSchemaChange: "SYNCHRONIZE"', AUDIT];
  const filtered = 'bigquery: { partitionBy: "DATE(ts)", requirePartitionFilter: true }';
  return [
    ofOneAction("replace", "A table, replaced by one statement, and then skipped", [
      ...builtTwice("table", [], [12, 13]),
      { status: "unchanged" },
    ]),
    ofOneAction("audit", "An audited table, which keeps its rows when an audit fails", [
      ...builtTwice("table", [BY_DAY, AUDIT], [12, 13]),
      { sqlx: sqlx("table", [BY_DAY, AUDIT], rows([0])), status: "failed", numbers: [12, 13] },
    ]),
    ofOneAction("repartition", "A table whose partitioning changes", REPARTITIONED),
    ofOneAction("view", "An audited view", builtTwice("view", [AUDIT], [12, 13])),
    {
      id: "materialized",
      title: "A materialized view whose table is replaced",
      steps: [1, 2].map((n) => ({
        files: {
          materialized_base: sqlx("table", [AUDIT], rows([n])),
          materialized: sqlx(
            "view",
            ["materialized: true"],
            'SELECT n, COUNT(*) AS copies FROM ${ref("materialized_base")} GROUP BY n',
          ),
        },
        numbers: [n],
      })),
    },
    {
      id: "load",
      title: "A file that is loaded",
      steps: [{ files: { "load.csv": "n\n1\n2\n", load: sqlx("load", ['from: "load.csv"'], "") }, numbers: [1, 2] }],
    },
    ofOneAction("append", "An incremental table that appends", builtTwice("incremental", [], [1, 2, 12, 13])),
    ofOneAction(
      "merge",
      "An audited incremental table that merges",
      builtTwice("incremental", ['uniqueKey: ["id"]', AUDIT], [1, 12, 13]),
    ),
    ofOneAction(
      "overwrite",
      "An incremental table that overwrites partitions",
      builtTwice("incremental", ['incrementalStrategy: "INSERT_OVERWRITE"', BY_DAY, AUDIT], [1, 12, 13]),
    ),
    ofOneAction("drop-column", "An audited incremental table that loses a column", [
      { sqlx: sqlx("incremental", synchronized, rows([1], { more: ", 0 AS old" })) },
      { sqlx: sqlx("incremental", synchronized, rows([2])), numbers: [1, 2] },
    ]),
    {
      id: "partitioned-job",
      title: "A partitioned job, on an input that requires a filter",
      steps: [
        [1, 2],
        [1, 12, 13],
      ].map((numbers) => ({
        files: {
          partitioned_job_input: sqlx("table", [filtered], rows(numbers)),
          partitioned_job: sqlx(
            "table",
            ['bigquery: { partitionBy: "day" }', 'partitionInputs: { partitioned_job_input: "ts" }'],
            'SELECT DATE(ts) AS day, n FROM ${ref("partitioned_job_input")}',
          ),
        },
        numbers,
      })),
    },
    ofOneAction(
      "snapshot",
      "A snapshot, which keeps a row's earlier version",
      builtTwice("snapshot", ['uniqueKey: ["id"]', 'checkColumns: ["n"]'], [1, 2, 12, 13]),
    ),
    ofOneAction("rename", "A table with a primary key that is renamed, and then its columns", [
      { sqlx: sqlx("incremental", ['name: "rename_former"', keyed("id")], rows([1], { more: ", 0 AS old" })) },
      {
        sqlx: sqlx(
          "incremental",
          ['renamedFrom: "rename_former"', keyed("id"), 'columns: { later: { renamedFrom: "old" } }'],
          rows([2], { more: ", 0 AS later" }),
        ),
        numbers: [1, 2],
      },
      {
        sqlx: sqlx(
          "incremental",
          [keyed("code"), 'columns: { code: { renamedFrom: "id" } }'],
          rows([12], { id: "code", more: ", 0 AS later" }),
        ),
        numbers: [1, 12],
      },
    ]),
    ofOneAction("rollback", "A rollback", [
      ...builtTwice("table", [AUDIT], [12, 13]),
      { rollsBack: true, numbers: [1, 2] },
    ]),
    ofOneAction("rollback-dropped", "A rollback past a change of partitioning", [
      ...REPARTITIONED,
      { rollsBack: true, numbers: [1] },
    ]),
  ];
}
