import type { TableName } from "../../base/table-name.js";
import type { WarehouseRequest } from "../index.js";
import { download } from "./download.js";
import { columnsOf, schemaOf, type FieldSchema, type FullName } from "./resources.js";
import { connect, type Service } from "./service.js";

export interface RemoteTable {
  readonly table: FullName;
  /** As `bq show --schema` prints it. */
  readonly schema: readonly FieldSchema[];
}

/** Reads BigQuery's tables to make fixtures of them. It writes nothing there. */
export class RemoteTables {
  private constructor(private readonly service: Service) {}

  static async open(options: WarehouseRequest): Promise<RemoteTables> {
    return new RemoteTables(await connect(options));
  }

  /** For a wildcard, the table that gives it its columns: the latest shard. */
  async find(name: TableName): Promise<RemoteTable | undefined> {
    const wanted = this.service.qualify(name);
    const table = wanted.name.endsWith("*") ? await this.latestShard(wanted) : wanted;
    const found = table && (await this.service.tables.get(table));
    return table && found && { table, schema: schemaOf(columnsOf(found.schema?.fields)) };
  }

  /** Writes up to `limit` rows as JSON Lines, and gives their number. */
  async saveRows(table: FullName, to: { readonly path: string; readonly limit: number }): Promise<number> {
    return (await download(this.service, table, to)).rowCount;
  }

  interrupt(): void {
    this.service.jobs.interrupt();
  }

  private async latestShard(wildcard: FullName): Promise<FullName | undefined> {
    const prefix = wildcard.name.slice(0, -1);
    const matches = (await this.service.tables.namesIn(wildcard)).filter((name) => name.startsWith(prefix)).sort();
    // Otherwise events_intraday_20240101 would pass for the latest of events_*.
    const name = matches.findLast((match) => /^\d+$/.test(match.slice(prefix.length))) ?? matches.at(-1);
    return name === undefined ? undefined : { ...wildcard, name };
  }
}
