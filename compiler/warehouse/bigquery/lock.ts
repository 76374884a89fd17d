import { createHash, randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { shortName } from "../../base/table-name.js";
import { backOff } from "./api.js";
import { RequestError, STATUS, unless } from "./errors.js";
import { tablePath, type FullName, type Table } from "./resources.js";
import type { Service } from "./service.js";

const LEASE_MS = 120_000;
const RENEW_EVERY_MS = 30_000;
const DELETE_RETRIES = 3;
const ID_LENGTH = 16;
/** BigQuery takes a table without columns, but not every emulator does. */
const SCHEMA = { fields: [{ name: "unused", type: "STRING" }] };
const HOLDER = /^Held by (?<holder>process \d+ on \S*)/;

/** A short name for any text, which may be part of a table's name or a job's. */
export const idOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, ID_LENGTH);

/**
 * The lock on one table. It is an empty table, since only one of those who create a name at once succeeds. Its holder
 * keeps putting off its expiry, so the lock of a killed run goes away by itself. Only that expiry says that a holder is
 * gone: machines may share a host name, so a process id proves nothing.
 */
export class Lock {
  /** Who had it when we last tried, as in `process 12 on laptop`. */
  holder?: string;
  private readonly description: string;
  private renewal?: NodeJS.Timeout;
  private leaseEnd = 0;
  private mayBeOurs = false;

  constructor(
    private readonly service: Service,
    readonly table: FullName,
    private readonly subject: FullName,
  ) {
    this.description = `Held by process ${process.pid} on ${hostname()} for ${shortName(subject)} (${randomUUID()}).`;
  }

  async tryToAcquire(): Promise<boolean> {
    // A table takes few attempts to create it in a row, so one who waits only looks.
    let found = this.holder ? await this.service.tables.get(this.table) : undefined;
    found ??= await this.create(this.table);
    if (found && Number(found.expirationTime) < Date.now()) found = await this.replaceExpired(found);
    this.mayBeOurs = found?.description === this.description;
    if (this.mayBeOurs) this.renewal = setInterval(() => void this.renew(), RENEW_EVERY_MS).unref();
    else this.holder = HOLDER.exec(found?.description ?? "")?.groups?.holder ?? this.holder ?? "an unknown process";
    return this.mayBeOurs;
  }

  async release(): Promise<void> {
    clearInterval(this.renewal);
    this.renewal = undefined;
    if (!this.mayBeOurs) return;
    await this.service.tryTo(`The lock on ${shortName(this.subject)} is left to expire.`, () =>
      this.deleteIf(this.description),
    );
  }

  /** Gives the table of that name, whoever created it. */
  private async create(table: FullName): Promise<Table | undefined> {
    this.mayBeOurs = true;
    this.leaseEnd = Date.now() + LEASE_MS;
    const lock = { description: this.description, expirationTime: String(this.leaseEnd), schema: SCHEMA };
    return (await this.service.tables.create(table, lock)) ? lock : this.service.tables.get(table);
  }

  /** Of two runs that both deleted an expired lock, the second would delete the first one's new lock. So they draw for it. */
  private async replaceExpired(expired: Table): Promise<Table | undefined> {
    const lot = { ...this.table, name: `${this.table.name}_${idOf(expired.description ?? "")}` };
    if ((await this.create(lot))?.description !== this.description) return expired;
    await this.deleteIf(expired.description).finally(() => this.service.tables.delete(lot));
    return this.create(this.table);
  }

  /** A deletion that was simply sent again could hit the next holder's lock, so each attempt looks first. */
  private async deleteIf(description: string | undefined): Promise<void> {
    for (let retry = 0; ; retry++) {
      const found = await this.service.tables.get(this.table);
      if (!found || found.description !== description) return;
      try {
        await this.service.api
          .sendOnce({ method: "DELETE", path: tablePath(this.table) })
          .catch(unless(STATUS.notFound));
        return;
      } catch (error) {
        if (!(error instanceof RequestError) || !error.mayPass || retry === DELETE_RETRIES) throw error;
        await backOff(retry);
      }
    }
  }

  private async renew(): Promise<void> {
    const { service } = this;
    const leaseEnd = Date.now() + LEASE_MS;
    let isLost = this.leaseEnd < Date.now() + RENEW_EVERY_MS / 2;
    await service.tryTo(`The lock on ${shortName(this.subject)} could not be renewed.`, async () => {
      if (isLost) return;
      isLost = (await service.tables.get(this.table))?.description !== this.description;
      if (isLost || !this.renewal) return;
      await service.tables.patch(this.table, { expirationTime: String(leaseEnd) });
      this.leaseEnd = leaseEnd;
    });
    if (!isLost || !this.renewal) return;
    service.notices.add(
      `The run was stopped, as its lock on ${shortName(this.subject)} ran out and another run may have it.`,
    );
    service.jobs.interrupt();
  }
}
