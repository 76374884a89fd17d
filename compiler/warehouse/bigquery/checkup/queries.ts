import { join } from "node:path";
import { withTemporaryFolder } from "../../../base/files.js";
import { isReplacedPartition } from "../../../lower/incremental.js";
import { versionOf } from "../describe.js";
import { download } from "../download.js";
import { partitionsOf } from "../partitions.js";
import { columnsOf, tablePath, type Job } from "../resources.js";
import { allRows, rowsOfTable } from "../rows.js";
import { answered, failure, refusalOf, THREE_DAYS, unlessRefused, type Bench, type Probe } from "./bench.js";

/** More than BigQuery bills for one small query, and less than it does for three. */
const BETWEEN_ONE_AND_THREE = 15 * 2 ** 20;

const bytesReadBy = ({ statistics }: Job): number => Number(statistics?.query?.totalBytesProcessed);

const createByDay = (bench: Bench): Promise<Job> =>
  bench.run(`CREATE TABLE ${bench.name} PARTITION BY DATE(ts) AS ${THREE_DAYS}`);

/** What Google does not say of queries, scripts and reading rows. */
export const ABOUT_QUERIES: readonly Probe[] = [
  {
    id: "overwrite-prunes",
    section: "questions",
    title: "Does INSERT_OVERWRITE's filter spare the other partitions?",
    async examine(bench) {
      await createByDay(bench);
      const declarations = `DECLARE sqlxc_partitions DEFAULT [CURRENT_DATE() - 2];\nDECLARE sqlxc_has_null DEFAULT TRUE;`;
      const read = async (filter: string): Promise<number> =>
        bytesReadBy(
          await bench.runAsWritten(`${declarations}\nSELECT SUM(n), MAX(ts) FROM ${bench.name} WHERE ${filter}`),
        );
      const [some, all] = [await read(isReplacedPartition("DATE(ts)")), await read("TRUE")];
      if (!(all > 0 && some >= 0)) return { status: "unknown", detail: "BigQuery did not say how much it read." };
      if (some < all) return answered(true);
      return { status: "warning", answer: "no", detail: "Such a table is right, but each run pays to read all of it." };
    },
  },
  {
    id: "streaming-shows",
    section: "questions",
    title: "Does a row that is streamed in show at once in the table's version?",
    async examine(bench) {
      await bench.run(`CREATE TABLE ${bench.name} AS SELECT 1 AS n`);
      const before = versionOf(await bench.resource());
      const { insertErrors = [] } = await bench.service.api.send<{ insertErrors?: readonly object[] }>({
        method: "POST",
        path: `${tablePath(bench.table)}/insertAll`,
        body: { rows: [{ insertId: "1", json: { n: 2 } }] },
      });
      if (insertErrors.length > 0) return { status: "unknown", detail: "BigQuery did not take the row." };
      if (versionOf(await bench.resource()) !== before) return answered(true, "The Storage Write API was not tried.");
      const detail = "What reads a streamed table may be skipped just after rows arrive. Run it with --force.";
      return { status: "warning", answer: "no", detail };
    },
  },
  {
    id: "script-limit",
    section: "questions",
    title: "Does --max-bytes-billed hold for a script as a whole?",
    async examine(bench) {
      await bench.run(`CREATE TABLE ${bench.name} AS SELECT 1 AS n`);
      const script = [1, 2, 3].map((more) => `SELECT SUM(n) + ${more} FROM ${bench.name};`).join("\n");
      const job = bench.runAsWritten(script, BETWEEN_ONE_AND_THREE);
      if ((await refusalOf(job, "bytesBilledLimitExceeded")) !== undefined) return answered(true);
      if (Number((await job).statistics?.query?.totalBytesBilled) > BETWEEN_ONE_AND_THREE) {
        const detail = "It holds for each statement, so an incremental table may bill several times the limit.";
        return { status: "warning", answer: "no", detail };
      }
      return { status: "unknown", detail: "The script billed too little to tell, as it may with a reservation." };
    },
  },
  {
    id: "partitions-view",
    section: "questions",
    title: "Does INFORMATION_SCHEMA.PARTITIONS list a new table's partitions at once?",
    async examine(bench) {
      await createByDay(bench);
      const partitions = await partitionsOf(bench.service, bench.table, await bench.resource());
      if (partitions) return answered(true);
      return { status: "warning", answer: "no", detail: "Partitioned jobs pay to hash their inputs' rows instead." };
    },
  },
  {
    id: "assert-in-transaction",
    section: "questions",
    title: "May a transaction hold an ASSERT?",
    async examine(bench) {
      const script = "BEGIN TRANSACTION;\nASSERT TRUE AS 'It holds.';\nCOMMIT TRANSACTION;";
      const ours = await refusalOf(bench.run(script));
      if (ours !== undefined) return failure(`The query that sqlxc sends in its place failed. ${ours}`);
      return unlessRefused(await refusalOf(bench.runAsWritten(script)), "sqlxc sends a query in its place.");
    },
  },
  {
    id: "fine-grained-list",
    section: "questions",
    title: "Can the rows of a table with fine-grained DML be listed for free?",
    async examine(bench) {
      const { service, table } = bench;
      await createFineGrained(bench);
      const { rowCount } = await withTemporaryFolder("rows", (folder) =>
        download(service, table, { path: join(folder, "rows.jsonl") }),
      );
      if (rowCount !== 2) return failure("pull and export do not get all of its rows.");
      const listing = allRows(rowsOfTable(service.api, table, columnsOf((await bench.resource()).schema?.fields)));
      const refusal = await refusalOf(listing, "invalid", "invalidQuery", "notImplemented");
      return unlessRefused(refusal, "pull and export use a query.");
    },
  },
  {
    id: "fine-grained-clone",
    section: "questions",
    title: "Can a table with fine-grained DML be cloned?",
    async examine(bench) {
      await createFineGrained(bench);
      const refusal = await refusalOf(bench.run(`CREATE TABLE ${bench.otherName} CLONE ${bench.name}`));
      return unlessRefused(refusal, "With audits, such a table takes --publish-first.");
    },
  },
];

async function createFineGrained(bench: Bench): Promise<void> {
  const options = "OPTIONS (enable_fine_grained_mutations = TRUE)";
  await bench.run(`CREATE TABLE ${bench.name} ${options} AS SELECT n FROM UNNEST([1, 2]) AS n`);
  await bench.run(`UPDATE ${bench.name} SET n = 3 WHERE n = 2`);
}
