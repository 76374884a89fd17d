// Keeps two runs from working on one table at once, and lets them work on different ones.
//
// - A table is held from before a run looks at it until its record is written, so its next holder sees all that was done.
// - Whoever gets a table first ends the jobs that a killed holder left, and finds out what came of them.
// - Runs cannot wait for each other in a circle. Work takes its tables in the order of their names, and asks for no more
//   once it has begun. A table that is held only for its record is let go before we wait for another.

import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { UserError } from "../../base/diagnostic.js";
import { fullName, shortName } from "../../base/table-name.js";
import { HOUR_MS } from "../../base/temporal/calendar.js";
import { backOff, LONGEST_PAUSE_MS, pauseAfter } from "./api.js";
import { Attempts } from "./attempts.js";
import { RequestError, STATUS, unless, withHint } from "./errors.js";
import { idOf } from "./jobs.js";
import { tablePath, type FullDatasetName, type FullName, type Table } from "./resources.js";
import type { Service } from "./service.js";
import type { State } from "./state.js";

const DEFAULT_TIMEOUT_MS = HOUR_MS;
const SHORTEST_PAUSE_MS = 50;
const IN_USE = "table-in-use";

interface WaitOptions {
  readonly timeoutMs: number;
  readonly onWait?: (message: string) => void;
}

/** A table that this run holds or waits for. Its own actions share it, as the graph already orders them. */
interface Claim {
  readonly table: FullName;
  readonly lock: Lock;
  readonly held: Promise<void>;
  /** The pieces of work that hold the lock, or whose records are not written yet. */
  users: number;
}

export class Locks {
  private readonly claims = new Map<string, Claim>();
  private readonly leaving = new Set<Promise<void>>();

  constructor(
    private readonly service: Service,
    private readonly state: State,
    private readonly home: FullDatasetName,
  ) {}

  hold<T>(tables: readonly FullName[], work: () => Promise<T>, onWait?: WaitOptions["onWait"]): Promise<T> {
    return this.holding(tables, work, { timeoutMs: this.service.options.lockTimeout ?? DEFAULT_TIMEOUT_MS, onWait });
  }

  /** Concludes what killed runs left half done. A table that is held has a run that is still at it, or that soon counts as killed. */
  async recover(): Promise<void> {
    for (const { attempt } of await this.state.all()) {
      if (!attempt) continue;
      if (attempt.replacement) this.service.irreplaceable.add(fullName(attempt.replacement));
      await this.holding([attempt.table], async () => {}, { timeoutMs: 0 }).catch((error: unknown) => {
        if (!(error instanceof UserError) || error.diagnostics[0]?.code !== IN_USE) throw error;
      });
    }
  }

  /** Resolves when finished work holds nothing any more. The state must have been flushed. */
  async allReleased(): Promise<void> {
    await Promise.all(this.leaving);
  }

  private async holding<T>(tables: readonly FullName[], work: () => Promise<T>, waiting: WaitOptions): Promise<T> {
    const byName = new Map(tables.map((table) => [fullName(table), table]));
    const taken: Claim[] = [];
    try {
      for (const [, table] of [...byName].sort(([a], [b]) => (a < b ? -1 : 1))) {
        const claim = this.claim(table, waiting);
        taken.push(claim);
        await claim.held;
      }
      return await work();
    } finally {
      for (const claim of taken) this.leave(claim);
    }
  }

  private claim(table: FullName, waiting: WaitOptions): Claim {
    let claim = this.claims.get(fullName(table));
    if (!claim) {
      const lock = new Lock(this.service, { ...this.home, name: `sqlxc_lock_${idOf(fullName(table))}` }, table);
      claim = { table, lock, held: this.acquire(table, lock, waiting), users: 0 };
      this.claims.set(fullName(table), claim);
    }
    claim.users++;
    return claim;
  }

  /** Records are written many at a time, and nobody waits for that here. */
  private leave(claim: Claim): void {
    const release = async (): Promise<void> => {
      if (this.state.isUnwritten(claim.table)) await this.state.nextWrite();
      if (--claim.users > 0) return;
      this.claims.delete(fullName(claim.table));
      this.service.jobs.disown(claim.table);
      await claim.lock.release();
    };
    const left = release().finally(() => this.leaving.delete(left));
    this.leaving.add(left);
  }

  private async acquire(table: FullName, lock: Lock, waiting: WaitOptions): Promise<void> {
    const { service, state } = this;
    service.jobs.stopIfInterrupted();
    await service.datasets.ensure(this.home);
    if (!(await lock.tryToAcquire())) await this.awaitTurn(table, lock, waiting);
    await service.jobs.takeOver(table, { isContested: lock.holder !== undefined });
    await state.refresh();
    service.tables.forgetRecent();
    await new Attempts(service, state).conclude(table).catch((error: unknown) => {
      throw withHint(error, `A run was cut short while it published ${shortName(table)}, which comes first.`);
    });
  }

  private async awaitTurn(table: FullName, lock: Lock, { timeoutMs, onWait }: WaitOptions): Promise<void> {
    const startedAt = Date.now();
    let hasSaidSo = false;
    do {
      const waited = Date.now() - startedAt;
      const situation = `Another run, ${lock.holder}, is working on ${shortName(table)}`;
      if (waited >= timeoutMs) {
        const hint =
          "Run again, or wait longer with --lock-timeout. If that run was killed, its lock expires within two minutes.";
        throw new UserError({ code: IN_USE, message: `${situation}, and did not finish in time.`, hint });
      }
      if (this.leaving.size > 0) await this.state.flush();
      await pauseAfter(waited, SHORTEST_PAUSE_MS);
      this.service.jobs.stopIfInterrupted();
      // A moment's wait is not worth a line, and may be for a lock that this run is just letting go.
      if (!hasSaidSo && waited > LONGEST_PAUSE_MS) onWait?.(`${situation}. Waiting for it.`);
      hasSaidSo = waited > LONGEST_PAUSE_MS;
    } while (!(await lock.tryToAcquire()));
  }
}

const LEASE_MS = 120_000;
const RENEW_EVERY_MS = 30_000;
/** A lock this young has nearly all of its lease left, so nobody can have replaced it. */
const FRESH_MS = 5000;
const DELETE_RETRIES = 3;
/** BigQuery takes a table without columns, but not every emulator does. */
const SCHEMA = { fields: [{ name: "unused", type: "STRING" }] };
const HOLDER = /^Held by (?<holder>process \d+ on \S*)/;

/**
 * The lock on one table. It is an empty table, since only one of those who create a name at once succeeds. Its holder
 * keeps putting off its expiry, so the lock of a killed run goes away by itself. Only that expiry says that a holder is
 * gone: machines may share a host name, so a process id proves nothing.
 */
class Lock {
  /** Who had it when we last tried, as in `process 12 on laptop`. */
  holder?: string;
  private readonly description: string;
  private renewal?: NodeJS.Timeout;
  private leaseEnd = 0;
  private acquiredAt = 0;
  private mayBeOurs = false;

  constructor(
    private readonly service: Service,
    readonly table: FullName,
    private readonly subject: FullName,
  ) {
    this.description = `Held by process ${process.pid} on ${hostname()} for ${shortName(subject)} (${randomUUID()}).`;
  }

  async tryToAcquire(): Promise<boolean> {
    // BigQuery limits repeated attempts to create a table, so a waiting run only reads it.
    let found = this.holder ? await this.service.tables.get(this.table) : undefined;
    found ??= await this.create(this.table);
    if (found && Number(found.expirationTime) < Date.now()) found = await this.replaceExpired(found);
    this.mayBeOurs = found?.description === this.description;
    if (this.mayBeOurs) this.acquiredAt = Number(found?.expirationTime) - LEASE_MS;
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

  /**
   * Of two runs that both deleted an expired lock, the second would delete the first one's new lock. So only the one
   * that first creates a marker table may replace it.
   */
  private async replaceExpired(expired: Table): Promise<Table | undefined> {
    const marker = { ...this.table, name: `${this.table.name}_${idOf(expired.description ?? "")}` };
    if ((await this.create(marker))?.description !== this.description) return expired;
    await this.deleteIf(expired.description).finally(() => this.service.tables.delete(marker));
    return this.create(this.table);
  }

  /**
   * A deletion that was simply sent again could hit the next holder's lock, so each attempt looks first. Only the first
   * attempt on a lock that we took a moment ago need not, which spares a request for each table that is skipped.
   */
  private async deleteIf(description: string | undefined): Promise<void> {
    const isFresh = description === this.description && Date.now() - this.acquiredAt < FRESH_MS;
    for (let retry = 0; ; retry++) {
      if (retry > 0 || !isFresh) {
        const found = await this.service.tables.get(this.table);
        if (!found || found.description !== description) return;
      }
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
