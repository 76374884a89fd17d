import { UserError } from "../../../base/diagnostic.js";
import { sqlFromText } from "../../../base/sql.js";
import { quoteTable } from "../../../base/table-name.js";
import type { Check, CheckupOptions, Finding } from "../../checkup.js";
import { usingDraft, type PublishedTable, type Warehouse } from "../../warehouse.js";
import { failedFor } from "../errors.js";
import { copyJob } from "../publish-rows.js";
import type { FullDatasetName, FullName, Job, JobConfiguration, Table } from "../resources.js";
import type { Service } from "../service.js";
import { BigQuerySession } from "../session.js";

export interface Probe extends Check {
  examine(bench: Bench): Promise<Finding>;
}

interface Surroundings {
  readonly service: Service;
  readonly warehouse: Warehouse;
  readonly dataset: FullDatasetName;
  readonly options: CheckupOptions;
}

/** One row for each of the last three days. The sandbox would drop older partitions. */
export const THREE_DAYS =
  "SELECT n, TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL n DAY) AS ts FROM UNNEST([1, 2, 3]) AS n";

/** What one probe works with: two tables of its own in the scratch dataset, and the engine. */
export class Bench {
  readonly service: Service;
  readonly table: FullName;
  readonly other: FullName;
  readonly policyTag?: string;
  private readonly warehouse: Warehouse;

  constructor(name: string, { service, warehouse, dataset, options }: Surroundings) {
    this.service = service;
    this.warehouse = warehouse;
    this.policyTag = options.policyTag;
    this.table = { ...dataset, name };
    this.other = { ...dataset, name: `${name}_other` };
  }

  /** The table's name, as SQL writes it. */
  get name(): string {
    return quoteTable(this.table);
  }

  get otherName(): string {
    return quoteTable(this.other);
  }

  /** Runs SQL as the engine would send it. */
  run(sql: string): Promise<Job> {
    return new BigQuerySession(this.service).start(sqlFromText(sql), { isAtomic: false });
  }

  /** Runs SQL just as it is written, and never from BigQuery's cache. */
  runAsWritten(query: string, maximumBytesBilled = this.service.options.maxBytesBilled): Promise<Job> {
    const settings = { useLegacySql: false, useQueryCache: false, maximumBytesBilled: maximumBytesBilled?.toString() };
    return this.job({ query: { query, ...settings } });
  }

  /** Copies the other table over the table, with the job that publishing uses. */
  copyOtherOver(): Promise<Job> {
    return this.job(copyJob(this.other, this.table, undefined));
  }

  /** Takes a script on the table through the engine's staging and publishing. */
  publish(script: string): Promise<PublishedTable> {
    return usingDraft(this.warehouse.draft(this.table), async (draft) => {
      await draft.execute(sqlFromText(script));
      return draft.publish({ provenance: {}, columns: [] });
    });
  }

  async resource(table = this.table): Promise<Table> {
    return (await this.service.tables.get(table)) ?? {};
  }

  /** The first value that a query gives, as text. */
  async value(query: string): Promise<string> {
    return String((await new BigQuerySession(this.service).execute(sqlFromText(query))).rows[0]?.[0]);
  }

  private job(configuration: JobConfiguration): Promise<Job> {
    return this.service.jobs.run({ configuration, isAtomic: false });
  }
}

/** What BigQuery said if it refused the work as such, and undefined if it did it. Any other failure answers nothing. */
export async function refusalOf(work: Promise<unknown>, ...reasons: string[]): Promise<string | undefined> {
  try {
    await work;
    return undefined;
  } catch (error) {
    const refusals = reasons.length > 0 ? reasons : ["invalid", "invalidQuery", "duplicate"];
    if (error instanceof UserError && failedFor(error, ...refusals)) return error.diagnostics[0]?.message ?? "";
    throw error;
  }
}

/** An answer with which sqlxc is safe. */
export const answered = (isYes: boolean, detail?: string): Finding => ({
  status: "ok",
  answer: isYes ? "yes" : "no",
  detail,
});

/** The answer to whether BigQuery does something that sqlxc can do without. `otherwise` says how it does. */
export const unlessRefused = (refusal: string | undefined, otherwise: string): Finding =>
  refusal === undefined ? answered(true) : answered(false, `${otherwise} ${refusal}`);

export const failure = (detail: string): Finding => ({ status: "failed", detail });
