import { randomBytes } from "node:crypto";
import { UserError } from "../../base/diagnostic.js";
import { fullName, quoteString, quoteTable, shortName } from "../../base/table-name.js";
import { DAY_MS } from "../../base/temporal/calendar.js";
import { versionOf } from "./describe.js";
import { failedFor, hintingAt, RequestError, withHint } from "./errors.js";
import { annotate, missingGuards, missingProperties, wouldLose } from "./properties.js";
import { stageOptions } from "./redirect.js";
import { datasetPath, type FieldSchema, type FullDatasetName, type FullName, type Table } from "./resources.js";
import type { Service } from "./service.js";
import type { BigQuerySession } from "./session.js";
import { isProtected, type Target } from "./target.js";

/** Long enough to look at the rows of last night's failed audit. */
const LIFETIME_MS = DAY_MS;
const STAGE_NAME = /^sqlxc_stage_(?<expiresAt>\d+)_[\da-f]{8}(?:_|$)/;
const LONGEST_NAME_PART = 200;
const RIGHTS_HINT =
  "Protecting a staged table takes the role BigQuery Data Owner, and the right to use its tags or data policies.";

export interface Staging {
  readonly target: Target;
  readonly stage: Stage;
  readonly session: BigQuerySession;
}

/** The table that holds another's next state. */
export class Stage {
  /** A statement that creates the stage was sent, so it may exist and must be removed. */
  isMade = false;
  /** A script has created it. */
  hasRun = false;
  /** The stage started as a copy of the published table. */
  isCopy = false;
  /** Its rows come from those of the published table, as a copy's do. */
  buildsOnTable = false;
  /** It must outlive the draft: it holds failing rows, or the only copy of the table's. */
  isKept = false;
  /** When it was copied over the table. */
  copiedAt?: number;

  private versionAsCopied?: string;
  private hasOwnPolicy = false;
  private readonly companions: FullName[] = [];

  private constructor(
    private readonly target: Target,
    readonly table: FullName,
    readonly expiresAt: number,
    /** The script gives the table row access policies, which may be its first. */
    readonly getsRowPolicies: boolean,
  ) {}

  /** Only names the stage. Beside its table it has the same readers, unless the table is hidden from some in part. */
  static async plan(target: Target, getsRowPolicies = false): Promise<Stage> {
    const { service, table } = target;
    const home = isProtected(target) || getsRowPolicies ? await service.datasets.ensurePrivate(table) : table;
    const expiresAt = Date.now() + LIFETIME_MS;
    const name = `sqlxc_stage_${expiresAt}_${randomBytes(4).toString("hex")}_${table.name.slice(0, LONGEST_NAME_PART)}`;
    await sweep(service, home);
    return new Stage(target, { project: home.project, dataset: home.dataset, name }, expiresAt, getsRowPolicies);
  }

  /** A clone is free until it differs, and has the table's policy tags and row access policies. */
  async copyFrom(published: Table, session: BigQuerySession): Promise<void> {
    const { service, table } = this.target;
    if (published.streamingBuffer) {
      throw new UserError({
        code: "cannot-stage",
        message: `Rows are being streamed into ${shortName(table)}, and a staged copy would lack them.`,
        hint: "Add --publish-first, which changes the table itself and runs its assertions afterwards.",
      });
    }
    this.isMade = this.isCopy = this.buildsOnTable = true;
    if (published.view) {
      const view = { query: published.view.query, useLegacySql: false };
      await service.tables.create(this.table, { view, expirationTime: String(this.expiresAt) });
      return;
    }
    // A clone has its table's key already.
    const options = `OPTIONS (${stageOptions({ expiresAt: this.expiresAt }).join(", ")})`;
    const clone = `CREATE TABLE ${quoteTable(this.table)} CLONE ${quoteTable(table)} ${options}`;
    const hint = "If the table cannot be cloned, as with fine-grained DML, add --publish-first.";
    await session.perform(clone).catch(hintingAt(hint, "invalid", "invalidQuery"));
    const copy = await service.tables.get(this.table);
    this.versionAsCopied = copy && versionOf(copy);
  }

  /** The OPTIONS clause of a table that is made for the stage's sake. */
  get options(): string {
    return `OPTIONS (${stageOptions({ expiresAt: this.expiresAt, key: this.target.key }).join(", ")})`;
  }

  /** Creates the stage or a companion, with no rows. */
  async createEmpty(table: FullName, fields: FieldSchema[], layout: Table = {}): Promise<void> {
    const { service, key } = this.target;
    await service.tables.create(table, {
      ...layout,
      schema: { fields },
      expirationTime: String(this.expiresAt),
      ...(key && { encryptionConfiguration: { kmsKeyName: key } }),
    });
  }

  /** Names a companion: a working table that is removed along with the stage. */
  addCompanion(): FullName {
    const companion = { ...this.table, name: `${this.table.name}_${this.companions.length + 1}` };
    this.companions.push(companion);
    return companion;
  }

  /** Whether the copy is still untouched. Publishing it would only make the table's dependents build again. */
  isUnchangedCopy(staged: Table): boolean {
    return this.versionAsCopied !== undefined && versionOf(staged) === this.versionAsCopied;
  }

  /** Roles that are granted on the whole project reach into any dataset, so the stage needs protection of its own. */
  async protect(session: BigQuerySession): Promise<void> {
    const { service, hasRowPolicies } = this.target;
    const needsPolicy = hasRowPolicies ? !this.isCopy : this.getsRowPolicies;
    if (!isProtected(this.target) && !needsPolicy) return;
    if (!(await this.guard(this.table)) || !needsPolicy) return;
    // BigQuery reveals the signed-in account only in a job.
    if (!service.jobs.principal) await session.perform("SELECT 1");
    const { principal } = service.jobs;
    if (!principal) return;
    const grant = `GRANT TO (${quoteString(principal)}) FILTER USING (TRUE)`;
    await session.perform(`CREATE OR REPLACE ROW ACCESS POLICY sqlxc_only ON ${quoteTable(this.table)} ${grant}`, {
      mustFinish: true,
    });
    this.hasOwnPolicy = true;
  }

  /** A table that has no policy yet is published by a copy, which would take the stage's policy along. */
  async liftOwnPolicy(session: BigQuerySession): Promise<void> {
    if (this.hasOwnPolicy && !this.target.hasRowPolicies)
      await session.perform(`DROP ALL ROW ACCESS POLICIES ON ${quoteTable(this.table)}`);
  }

  async remove(): Promise<void> {
    const { service } = this.target;
    const tables = this.isMade && !this.isKept ? [this.table, ...this.companions] : this.companions;
    await service.tryTo(`The staged table ${shortName(this.table)} is left for later.`, () =>
      Promise.all(tables.map((table) => service.tables.delete(table))),
    );
  }

  /** Gives the stage or a companion the table's guards and properties. Says whether there is such a table. */
  async guard(name: FullName): Promise<boolean> {
    const { service, table, guards, properties } = this.target;
    let staged = await service.tables.get(name);
    if (staged?.type !== "TABLE") return false;
    const fields = annotate(staged.schema?.fields, guards);
    if (JSON.stringify(fields) !== JSON.stringify(staged.schema?.fields)) {
      staged = await service.tables.patch(name, { schema: { fields } }).catch(hintingAt(RIGHTS_HINT, "accessDenied"));
    }
    const lost = missingGuards(staged, guards);
    if (lost.length > 0) throw wouldLose(table, lost);
    const missing = missingProperties(properties, staged);
    if (Object.keys(missing).length === 0) return true;
    await service.tables.patch(name, missing).catch((error: unknown) => {
      // What cannot be set may be only for BigQuery to report. Publishing then leaves the table in place.
      if (error instanceof RequestError && failedFor(error, "invalid")) return;
      throw failedFor(error, "accessDenied") ? withHint(error, RIGHTS_HINT) : error;
    });
    return true;
  }
}

/** A stage trades its expiry just before it is published. If the run is killed then, its name still says when. */
async function sweep(service: Service, dataset: FullDatasetName): Promise<void> {
  if (service.swept.has(datasetPath(dataset))) return;
  service.swept.add(datasetPath(dataset));
  await service.tryTo(`Old staged tables in ${dataset.dataset} were not looked for.`, async () => {
    const names = await service.tables.namesIn(dataset);
    const expired = names.filter((name) => Number(STAGE_NAME.exec(name)?.groups?.expiresAt) < Date.now());
    const tables = expired
      .map((name) => ({ ...dataset, name }))
      .filter((table) => !service.irreplaceable.has(fullName(table)));
    await Promise.all(tables.map((table) => service.tables.delete(table)));
  });
}
