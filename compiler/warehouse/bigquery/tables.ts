import pLimit from "p-limit";
import { fullName } from "../../base/table-name.js";
import { allPages, type Api, type Request } from "./api.js";
import { STATUS, unless } from "./errors.js";
import {
  datasetPath,
  referenceTo,
  tablePath,
  type FullDatasetName,
  type FullName,
  type Grants,
  type IamPolicy,
  type Table,
  type TableList,
  type TablePatch,
} from "./resources.js";

/** A plan asks about thousands of tables at once, and BigQuery allows about 100 such requests a second. */
const REQUESTS_AT_ONCE = 16;
const NAMES_A_PAGE = 1000;

/** What BigQuery knows of tables, and changes to it that take no job. */
export class Tables {
  private readonly limit = pLimit(REQUESTS_AT_ONCE);
  private readonly lastSeen = new Map<string, Table | undefined>();

  constructor(private readonly api: Api) {}

  async get(table: FullName): Promise<Table | undefined> {
    const found = await this.send<Table>({ path: tablePath(table) }).catch(unless(STATUS.notFound));
    this.lastSeen.set(fullName(table), found);
    return found;
  }

  /** Spares a request if the table was looked at since a statement last ended. */
  async getRecent(table: FullName): Promise<Table | undefined> {
    return this.lastSeen.has(fullName(table)) ? this.lastSeen.get(fullName(table)) : this.get(table);
  }

  forgetRecent(): void {
    this.lastSeen.clear();
  }

  async namesIn(dataset: FullDatasetName): Promise<string[]> {
    const path = `${datasetPath(dataset)}/tables`;
    const pages = await allPages((pageToken) =>
      this.ask<TableList>({ path, query: { pageToken, maxResults: NAMES_A_PAGE } }).catch(unless(STATUS.notFound)),
    );
    return pages.flatMap(({ tables = [] }) => tables.flatMap(({ tableReference }) => tableReference?.tableId ?? []));
  }

  /** Undefined if the name is taken, which it also is when a reply was lost. */
  create(table: FullName, definition: Table): Promise<Table | undefined> {
    const body = { ...definition, tableReference: referenceTo(table) };
    const request: Request = { method: "POST", path: `${datasetPath(table)}/tables`, body };
    return this.send<Table>(request).catch(unless(STATUS.conflict));
  }

  patch(table: FullName, body: TablePatch): Promise<Table> {
    this.lastSeen.delete(fullName(table));
    return this.send<Table>({ method: "PATCH", path: tablePath(table), body });
  }

  async delete(table: FullName): Promise<void> {
    this.lastSeen.delete(fullName(table));
    await this.send({ method: "DELETE", path: tablePath(table) }).catch(unless(STATUS.notFound));
  }

  async listsRowPolicies(table: FullName): Promise<boolean> {
    const request = { path: `${tablePath(table)}/rowAccessPolicies`, query: { pageSize: 1 } };
    const listed = await this.ask<{ rowAccessPolicies?: readonly object[] }>(request);
    return Boolean(listed?.rowAccessPolicies?.length);
  }

  /** Who has been granted the table itself, as opposed to its dataset. */
  async grantsOn(table: FullName): Promise<Grants> {
    const policy = await this.ask<IamPolicy>({ method: "POST", path: `${tablePath(table)}:getIamPolicy`, body: {} });
    return policy?.bindings ?? [];
  }

  async setGrants(table: FullName, bindings: Grants): Promise<void> {
    await this.send({ method: "POST", path: `${tablePath(table)}:setIamPolicy`, body: { policy: { bindings } } });
  }

  /** Gives back those that replacing the table took from it. It may have been given others since. */
  async restoreGrants(table: FullName, before: Grants): Promise<void> {
    if (before.length === 0) return;
    const now = await this.grantsOn(table);
    const lost = before.flatMap(({ members = [], ...grant }) => {
      const kept = now.filter(({ role }) => role === grant.role).flatMap((binding) => binding.members ?? []);
      const missing = members.filter((member) => !kept.includes(member));
      return missing.length > 0 ? [{ ...grant, members: missing }] : [];
    });
    if (lost.length > 0) await this.setGrants(table, [...now, ...lost]);
  }

  private ask<T>(request: Request): Promise<T | undefined> {
    return this.limit(() => this.api.ask<T>(request));
  }

  private send<T>(request: Request): Promise<T> {
    return this.limit(() => this.api.send<T>(request));
  }
}
