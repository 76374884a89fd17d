// The BigQuery engine. BigQuery has no transaction that spans DDL, so a draft is a second table, the stage (stage.ts).
// An action's scripts are redirected to the stage (redirect.ts), its audits read it, and publishing gives its rows to
// the real table in one job (draft.ts, publish-rows.ts). A script that no audit waits for, and that changes the table
// in one step, runs on the table itself (in-place.ts).
//
// Three things hold throughout. Rows never lie where more people can read them than can read the table. A table is
// locked from before a run looks at it until its record in `sqlxc_state` is written (locks.ts, state.ts). A change that
// must not be made twice is recorded before it starts, so the next run can learn how it ended (attempts.ts).

import type { TableName } from "../../base/table-name.js";
import type { Value } from "../../base/values.js";
import type { CatalogFunction } from "../../googlesql/analysis/catalog.js";
import type { Action, AssertionAction, RoutineKind } from "../../model/action.js";
import { withPrefix } from "../../model/naming.js";
import type { DatasetName, StoredDataset, StoredSchema } from "../../model/schema.js";
import { CAPABILITIES } from "../engine.js";
import type { WarehouseRequest } from "../index.js";
import type { Provenance } from "../provenance.js";
import type * as warehouse from "../warehouse.js";
import { datasetOf, storedSchemaOf, storedTableOf } from "./describe.js";
import { exportTable } from "./download.js";
import { BigQueryDraft } from "./draft.js";
import { Locks } from "./locks.js";
import { obstacleInAction } from "./obstacles.js";
import { appendToLog } from "./own-tables.js";
import { allowingForUpkeep, partitionVersions } from "./partitions.js";
import { isOvertaken } from "./previous.js";
import { renameTable } from "./rename.js";
import { describeFunction, Routines } from "./routines.js";
import { connect, type Service } from "./service.js";
import { BigQuerySession } from "./session.js";
import { State } from "./state.js";
import { inspectTarget } from "./target.js";

const STATE_TABLE = "sqlxc_state";

export class BigQueryWarehouse extends BigQuerySession implements warehouse.Warehouse {
  readonly capabilities = CAPABILITIES.bigquery;
  private readonly state: State;
  private readonly locks: Locks;

  private constructor(service: Service, home: DatasetName) {
    super(service);
    const name = withPrefix(STATE_TABLE, service.options.settings.environment?.statePrefix);
    const stateTable = service.qualify({ ...home, name });
    this.state = new State(service, stateTable);
    this.locks = new Locks(service, this.state, stateTable);
  }

  /** The records of what was built, and the locks, are kept in `home`. Without it, in the project's default dataset. */
  static async open(request: WarehouseRequest, home?: DatasetName): Promise<BigQueryWarehouse> {
    const service = await connect(request);
    return new BigQueryWarehouse(service, home ?? service.home);
  }

  async describe(name: TableName): Promise<warehouse.StoredTable | undefined> {
    const full = this.service.qualify(name);
    const [table, record] = await Promise.all([this.service.tables.get(full), this.state.get(full)]);
    if (!table) return undefined;
    return storedTableOf(full, table, record && (await allowingForUpkeep(this.service, { name: full, table, record })));
  }

  describeSchema(table: TableName): Promise<StoredSchema | undefined> {
    return storedSchemaOf(this.service, this.service.qualify(table));
  }

  describeDataset(dataset: DatasetName): Promise<StoredDataset | undefined> {
    return datasetOf(this.service, this.service.qualify({ ...dataset, name: "" }));
  }

  describeFunction(name: TableName): Promise<CatalogFunction | undefined> {
    return describeFunction(this.service.api, this.service.qualify(name));
  }

  describeRoutine(name: TableName): Promise<warehouse.StoredRoutine | undefined> {
    return new Routines(this.service, this.state).describe(this.service.qualify(name));
  }

  publishRoutine(name: TableName, _: RoutineKind, publication: Omit<warehouse.Publication, "columns">): Promise<void> {
    return new Routines(this.service, this.state).publish(this.service.qualify(name), publication);
  }

  async recall(name: TableName): Promise<Provenance | undefined> {
    return (await this.state.get(this.service.qualify(name)))?.provenance;
  }

  async remember(name: TableName, provenance: Provenance): Promise<void> {
    const full = this.service.qualify(name);
    this.state.put(full, { ...(await this.state.get(full)), provenance });
  }

  rename(table: TableName, name: string, provenance: Provenance | undefined): Promise<void> {
    const { service, state } = this;
    return renameTable({ service, state }, service.qualify(table), { name, provenance });
  }

  async listPublished(): Promise<TableName[]> {
    return [];
  }

  async standInVersion(): Promise<undefined> {
    return undefined;
  }

  partitionVersions(table: TableName, column: string): Promise<Map<string, string> | undefined> {
    return partitionVersions(this.service, this.service.qualify(table), column);
  }

  /** A dataset is made when its first table is, and BigQuery alone says which exist. */
  expectDatasets(): void {}

  recover(): Promise<void> {
    return this.locks.recover();
  }

  hold<T>(tables: readonly TableName[], work: () => Promise<T>, onWait?: (message: string) => void): Promise<T> {
    return this.locks.hold(
      tables.map((table) => this.service.qualify(table)),
      work,
      onWait,
    );
  }

  sessionFor(action: Action): warehouse.Session {
    return new BigQuerySession(this.service, action);
  }

  async draft(table: TableName, purpose?: warehouse.DraftPurpose): Promise<warehouse.Draft> {
    const target = await inspectTarget(this.service, this.service.qualify(table), purpose);
    return new BigQueryDraft(target, this.state, purpose);
  }

  async lastPublishing(name: TableName): Promise<warehouse.LastPublishing | undefined> {
    const { service, state } = this;
    const full = service.qualify(name);
    const record = await state.get(full);
    const target = record?.undo && (await inspectTarget(service, full, undefined));
    if (!record?.undo || !target?.published) return undefined;
    const { undo } = record;
    const { published } = target;
    return {
      runId: undo.runId,
      publishedAt: undo.publishedMs,
      previous: undo.previous,
      isOvertaken: () => isOvertaken(service, full, published, record),
      undo(provenance) {
        // It starts from the table as `isOvertaken` saw it, so a later write stops its publishing.
        const draft = new BigQueryDraft(target, state);
        return draft.restore(undo, provenance).finally(() => draft.discard());
      },
    };
  }

  appendToLog(log: warehouse.Log, row: readonly Value[]): Promise<void> {
    return appendToLog(this.service, log, row);
  }

  obstacleToStaging(action: Action, audits: readonly AssertionAction[]): warehouse.Obstacle | undefined {
    const { defaultProject } = this.service.options;
    return obstacleInAction(action, audits, { table: this.service.qualify(action.target), defaultProject });
  }

  async readFiles(): Promise<undefined> {
    return undefined;
  }

  export(table: TableName, path: string, format: "csv" | "parquet"): Promise<number> {
    return exportTable(this.service, this.service.qualify(table), { path, format });
  }

  async settle(): Promise<warehouse.Settlement> {
    await this.state.flush();
    await this.locks.allReleased();
    if (this.service.jobs.hasHiddenBytes) {
      this.service.notices.add(
        "The bytes billed leave out queries of tables with row access policies, as BigQuery hides those.",
      );
    }
    const notices = [...this.service.notices];
    this.service.notices.clear();
    return { ...this.service.jobs.takeBill(), notices };
  }

  interrupt(): void {
    this.service.jobs.interrupt();
  }

  async close(): Promise<void> {
    await this.state.flush();
    await this.locks.allReleased();
  }
}
