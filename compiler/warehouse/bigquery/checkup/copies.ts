import { quoteName, quoteString, quoteTable } from "../../../base/table-name.js";
import { partitionsOf } from "../partitions.js";
import { answered, failure, refusalOf, THREE_DAYS, unlessRefused, type Bench, type Probe } from "./bench.js";

const createPair = async (bench: Bench, query = "SELECT 1 AS n"): Promise<void> => {
  for (const name of [bench.name, bench.otherName]) await bench.run(`CREATE TABLE ${name} AS ${query}`);
};

/** What Google does not say of a copy over a table that exists, which is how audited rows are published. */
export const ABOUT_COPIES: readonly Probe[] = [
  {
    id: "copy-keeps-index",
    section: "questions",
    title: "Does a search index outlive a copy over its table?",
    async examine(bench) {
      const query = "SELECT 'word' AS text";
      const index = `CREATE SEARCH INDEX words ON ${bench.name} (ALL COLUMNS)`;
      await createPair(bench, query);
      await bench.run(index);
      await bench.copyOtherOver();
      const exists = (await refusalOf(bench.run(index))) !== undefined;
      const refusal = await refusalOf(bench.publish(`CREATE OR REPLACE TABLE ${bench.name} AS ${query};\n${index}`));
      return refusal === undefined
        ? answered(exists)
        : failure(`A table with an index cannot be built again. ${refusal}`);
    },
  },
  {
    id: "copy-carries-options",
    section: "questions",
    title: "Does a copy carry its source's rounding mode, collation and change history?",
    async examine(bench) {
      const { project, dataset, name } = bench.table;
      const options = "OPTIONS (default_rounding_mode = 'ROUND_HALF_AWAY_FROM_ZERO', enable_change_history = TRUE)";
      const create = (table: string): string =>
        `CREATE OR REPLACE TABLE ${table} (n INT64) DEFAULT COLLATE 'und:ci' ${options}`;
      const lacking = async (): Promise<string> => {
        const [table, source] = await Promise.all([bench.resource(), bench.resource(bench.other)]);
        const history = await bench.value(`SELECT is_change_history_enabled
FROM ${quoteName(`${project}.${dataset}`)}.INFORMATION_SCHEMA.TABLES
WHERE table_name = ${quoteString(name)}`);
        const has = {
          "rounding mode": table.defaultRoundingMode === source.defaultRoundingMode,
          collation: table.defaultCollation === source.defaultCollation,
          "change history": history === "YES",
        };
        return Object.entries(has)
          .flatMap(([option, isSet]) => (isSet ? [] : option))
          .join(", ");
      };
      await bench.run(`CREATE TABLE ${bench.name} AS SELECT 1 AS n`);
      await bench.run(create(bench.otherName));
      await bench.copyOtherOver();
      const dropped = await lacking();
      await bench.publish(create(bench.name));
      const lost = await lacking();
      if (lost) return { ...failure(`A published table lacks its ${lost}.`), answer: "no" };
      return dropped ? answered(false, `sqlxc sets these afterwards: ${dropped}.`) : answered(true);
    },
  },
  {
    id: "copy-keeps-views",
    section: "questions",
    title: "Can a materialized view still be read after a copy over its table?",
    async examine(bench) {
      const view = quoteTable({ ...bench.table, name: `${bench.table.name}_view` });
      await createPair(bench);
      await bench.run(`CREATE MATERIALIZED VIEW ${view} AS SELECT n, COUNT(*) AS copies FROM ${bench.name} GROUP BY n`);
      await bench.copyOtherOver();
      const refusal = await refusalOf(bench.value(`SELECT SUM(n) FROM ${view}`));
      if (refusal === undefined) return answered(true);
      const detail = `sqlxc builds the project's own again. Any others on an audited table break at each build. ${refusal}`;
      return { status: "warning", answer: "no", detail };
    },
  },
  {
    id: "copy-ignores-expiry",
    section: "questions",
    title: "May a copy's tables differ in partition expiry and in requiring a filter?",
    async examine(bench) {
      const create = (table: string, options: string): Promise<unknown> =>
        bench.run(`CREATE TABLE ${table} PARTITION BY DATE(ts) OPTIONS (${options}) AS ${THREE_DAYS}`);
      await create(bench.name, "partition_expiration_days = 30");
      await create(bench.otherName, "partition_expiration_days = 20, require_partition_filter = TRUE");
      return unlessRefused(await refusalOf(bench.copyOtherOver()), "sqlxc makes them match first.");
    },
  },
  {
    id: "copy-after-drop",
    section: "questions",
    title: "Can a clone be copied back after DROP COLUMN?",
    async examine(bench) {
      await bench.run(`CREATE TABLE ${bench.name} AS SELECT 1 AS n, 2 AS old`);
      await bench.run(`CREATE TABLE ${bench.otherName} CLONE ${bench.name}`);
      await bench.run(`ALTER TABLE ${bench.otherName} DROP COLUMN old`);
      return unlessRefused(await refusalOf(bench.copyOtherOver()), "sqlxc pays to rewrite the clone, and copies that.");
    },
  },
  {
    id: "copy-changes-partitions",
    section: "questions",
    title: "Does copying a clone back mark every partition as changed?",
    async examine(bench) {
      const times = async (): Promise<number[] | undefined> =>
        (await partitionsOf(bench.service, bench.table, await bench.resource()))?.map((one) => one.modifiedMicros);
      await bench.run(`CREATE TABLE ${bench.name} PARTITION BY DATE(ts) AS ${THREE_DAYS}`);
      const before = await times();
      await bench.run(`CREATE TABLE ${bench.otherName} CLONE ${bench.name}`);
      await bench.copyOtherOver();
      const after = await times();
      if (!before || !after) return { status: "unknown", detail: "BigQuery did not list the partitions." };
      if (Math.min(...after) <= Math.max(...before)) return answered(false);
      return answered(true, "Each may count towards the table's daily quota, which BigQuery does not show.");
    },
  },
];
