import { quoteString } from "../../../base/table-name.js";
import { annotate, missingGuards } from "../properties.js";
import { queryShowsRowPolicies } from "../target.js";
import { answered, failure, type Bench, type Probe } from "./bench.js";

const NO_PRINCIPAL = { status: "unknown", detail: "BigQuery's jobs do not name the account that runs them." } as const;

/** Gives the table a policy that shows every row to the running account. Says whether that account is known. */
async function addRowPolicy(bench: Bench): Promise<boolean> {
  const { principal } = bench.service.jobs;
  if (!principal) return false;
  const grant = `GRANT TO (${quoteString(principal)}) FILTER USING (TRUE)`;
  await bench.run(`CREATE ROW ACCESS POLICY everything ON ${bench.name} ${grant}`);
  return true;
}

const hasSum = async (bench: Bench, sum: number): Promise<boolean> =>
  (await bench.value(`SELECT SUM(n) FROM ${bench.name}`)) === String(sum);

/** Tables that some readers may see only in part. */
export const SECURED: readonly Probe[] = [
  {
    id: "row-policies",
    section: "publishing",
    title: "A table with a row access policy, by a MERGE from the private dataset",
    async examine(bench) {
      await bench.run(`CREATE TABLE ${bench.name} AS SELECT 1 AS n`);
      if (!(await addRowPolicy(bench))) return NO_PRINCIPAL;
      await bench.publish(`CREATE OR REPLACE TABLE ${bench.name} AS SELECT 2 AS n`);
      if (!(await bench.service.tables.listsRowPolicies(bench.table))) return failure("The table lost its policy.");
      return (await hasSum(bench, 2)) ? { status: "ok" } : failure("The table does not have its new rows.");
    },
  },
  {
    id: "policy-tags",
    section: "publishing",
    title: "A table with a policy tag, by a copy, and then changed without one",
    async examine(bench) {
      if (!bench.policyTag) return { status: "not tried", detail: "Name a tag with --policy-tag." };
      const guards = [{ path: ["n"], policyTags: [bench.policyTag] }];
      await bench.run(`CREATE TABLE ${bench.name} AS SELECT 1 AS n`);
      const fields = annotate((await bench.resource()).schema?.fields, guards);
      await bench.service.tables.patch(bench.table, { schema: { fields } });
      const copied = await bench.publish(`CREATE OR REPLACE TABLE ${bench.name} AS SELECT n FROM UNNEST([2, 3]) AS n`);
      const changed = await bench.publish(`DELETE FROM ${bench.name} WHERE n = 2`);
      if (missingGuards(await bench.resource(), guards).length > 0) return failure("The table lost its tag.");
      if (!(await hasSum(bench, 3))) return failure("The table does not have its new rows.");
      if (changed.storageVersion === copied.storageVersion) return { status: "ok" };
      return {
        status: "warning",
        detail: "The change replaced the whole table, which may use up its partition quota.",
      };
    },
  },
  {
    id: "policies-show",
    section: "questions",
    title: "Does a query show that a table has row access policies?",
    async examine(bench) {
      const shows = async (): Promise<boolean> =>
        queryShowsRowPolicies(bench.service, bench.table, await bench.resource());
      await bench.run(`CREATE TABLE ${bench.name} AS SELECT 1 AS n`);
      if (await shows()) {
        const detail = "A plain table seems to have some too, so without Data Owner every table counts as secured.";
        return { status: "warning", answer: "no", detail };
      }
      if (!(await addRowPolicy(bench))) return NO_PRINCIPAL;
      if (await shows()) return answered(true);
      const detail = "An account that cannot list policies would delete them. Run such tables only as Data Owner.";
      return { ...failure(detail), answer: "no" };
    },
  },
];
