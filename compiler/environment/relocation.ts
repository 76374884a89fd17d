import { rewriteAction, sqlOf } from "../analysis/order/action-sql.js";
import { reaches, type Footprint } from "../analysis/order/footprint.js";
import { hasOffset, type Place } from "../base/source.js";
import { placeInSql, type Edit, type Sql } from "../base/sql.js";
import { fullName, shortName, withDefaultProject, type TableName } from "../base/table-name.js";
import { effectsOf, parseScriptOrExpression } from "../googlesql/statements/script-effects.js";
import { isHosted, type Action, type Storage } from "../model/action.js";
import { redirectNames, type HomeOf, type ScratchDataset } from "./index.js";
import { outOfScopeWrites, type OutOfScopeWrite } from "./write-scope.js";

const NO_OPERATION = "SELECT 1";
const STATEMENT_SHOWN = 80;

/** Something that was not run. */
export interface LeftOut {
  readonly action: Action;
  /** The first words of one statement. Absent if the whole action was left out. */
  readonly statement?: string;
  /** A clause, with no capital and no full stop. */
  readonly reason: string;
  readonly place: Place;
}

export function leftToGoogle(action: Action): LeftOut {
  return { action, reason: "only Google's Dataform service can run it", place: action.place };
}

/** Actions that are built together. */
export interface RelocatedBuild {
  /** Starts the new names, which keeps them apart from those of other builds in the dataset. */
  readonly name: string;
  readonly actions: readonly Action[];
  /** Tables that production still has, but that this build must not find. */
  readonly gone: readonly TableName[];
  footprintOf(action: Action): Footprint;
}

/**
 * Moves all that a build creates into a scratch dataset. Any other name still means the production table, so a statement
 * that would write to one is left out, and so is an action that can't be moved.
 */
export class Relocation {
  readonly leftOut: LeftOut[];
  /** By full name, the new names of the build's actions and of all that they create. */
  private readonly homes = new Map<string, TableName>();
  /** The full names of those that SQL will find there. */
  private readonly moved = new Set<string>();
  /** The datasets that tables came from. A dataset's position goes in the new name, to keep tables of one name apart. */
  private readonly datasets: string[] = [];

  constructor(
    private readonly build: RelocatedBuild,
    private readonly destination: ScratchDataset,
  ) {
    const rebuilt = build.actions
      .flatMap((action) => [action.target, ...build.footprintOf(action).creates])
      .map(shortName);
    const whole = build.actions.flatMap((action) => this.obstacleTo(action, rebuilt) ?? []);
    const unrun = new Set(whole.map(({ action }) => action));
    const actions = build.actions.filter((action) => !unrun.has(action));
    for (const action of actions) {
      const { creates } = build.footprintOf(action);
      this.homeFor(action.target);
      // An operation's name is a table's only if its own SQL makes it one.
      for (const name of action.kind === "operations" ? creates : [action.target, ...creates]) this.move(name);
    }
    for (const name of build.gone) this.move(name);
    this.leftOut = [...whole, ...actions.flatMap((action) => this.statementsLeftOut(action))];
  }

  /** Undefined for a table that is read from production. */
  find(table: TableName): TableName | undefined {
    return this.moved.has(this.keyOf(table)) ? this.homes.get(this.keyOf(table)) : undefined;
  }

  apply(action: Action): Action {
    const table = (name: TableName): TableName => this.homes.get(this.keyOf(name)) ?? name;
    const moved = rewriteAction(action, { table, edits: (sql) => (action.disabled ? [] : this.editsOf(sql)) });
    if (moved.kind === "operations")
      return this.find(action.target) ? moved : { ...moved, hasOutput: false, routine: undefined };
    return "storage" in moved ? { ...moved, storage: expiringStorage(moved.storage) } : moved;
  }

  private keyOf(table: TableName): string {
    return fullName(withDefaultProject(table, this.destination.defaultProject));
  }

  /** The old name ends the new one, since a run finds some tables by adding to another's name, as with `_errors`. */
  private homeFor(table: TableName): void {
    const dataset = this.keyOf({ ...table, name: "" });
    if (!this.datasets.includes(dataset)) this.datasets.push(dataset);
    const name = `${this.build.name}_${this.datasets.indexOf(dataset)}_${table.name}`;
    this.homes.set(this.keyOf(table), { ...this.destination.dataset, name });
  }

  private move(table: TableName): void {
    this.homeFor(table);
    this.moved.add(this.keyOf(table));
  }

  private obstacleTo(action: Action, rebuilt: readonly string[]): LeftOut | undefined {
    const because = (reason: string): LeftOut => ({ action, reason, place: action.place });
    if (isHosted(action)) return leftToGoogle(action);
    if (action.kind === "source" || action.kind === "declaration") return because("its rows are in production alone");
    if (action.kind === "load" && action.source.sample) return because("it would load sample data");
    const wildcard = this.build
      .footprintOf(action)
      .reads.find((name) => name.name.endsWith("*") && rebuilt.some((table) => reaches(name, table)));
    if (wildcard) return because(`${shortName(wildcard)} would read production's tables in place of the changed ones`);
    const taint = sqlOf(action)
      .flatMap((sql) => this.outOfScopeIn(sql))
      .find(({ taintsScript }) => taintsScript);
    return taint && because(taint.reason);
  }

  private outOfScopeIn(sql: Sql): OutOfScopeWrite[] {
    const all = outOfScopeWrites(effectsOf(parseScriptOrExpression(sql).tree), (name) => this.find(name) !== undefined);
    // One within another, as in a procedure's body, goes with it.
    return all.filter(
      (inner) => !all.some((outer) => outer !== inner && hasOffset(outer.node.range, inner.node.range.start)),
    );
  }

  private statementsLeftOut(action: Action): LeftOut[] {
    const found = sqlOf(action).flatMap((sql) =>
      this.outOfScopeIn(sql).map(({ node: { range }, reason }): LeftOut => {
        const statement = sql.text.slice(range.start, range.end).replace(/\s+/g, " ").slice(0, STATEMENT_SHOWN);
        return { action, statement, reason, place: placeInSql(sql, range) ?? action.place };
      }),
    );
    // An incremental table has its operations twice.
    return [...new Map(found.map((one) => [`${one.place.line} ${one.statement}`, one])).values()];
  }

  private editsOf(sql: Sql): Edit[] {
    return redirectWithout(sql, (name) => this.find(name), this.outOfScopeIn(sql));
  }
}

/** Points each name at its home, and puts a statement that does nothing in the place of each of `leftOut`. */
export function redirectWithout(sql: Sql, homeOf: HomeOf, leftOut: readonly OutOfScopeWrite[]): Edit[] {
  const names = redirectNames(sql, homeOf).filter(
    ({ range }) => !leftOut.some(({ node }) => hasOffset(node.range, range.start)),
  );
  return [...names, ...leftOut.map(({ node }) => ({ range: node.range, text: NO_OPERATION }))];
}

/** The dataset's expiry must hold, and an Iceberg table would write to production's bucket. */
function expiringStorage({ additionalOptions = {}, ...storage }: Storage): Storage {
  const kept = Object.entries(additionalOptions).filter(([name]) => name.toLowerCase() !== "expiration_timestamp");
  return { ...storage, iceberg: undefined, additionalOptions: Object.fromEntries(kept) };
}
