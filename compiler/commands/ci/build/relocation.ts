import { rewriteAction, sqlOf } from "../../../analysis/order/action-sql.js";
import { reaches } from "../../../analysis/order/footprint.js";
import type { Edit } from "../../../base/edit-sql.js";
import { placeInSql, type Sql } from "../../../base/sql.js";
import { fullName, quoteTable, shortName, type TableName } from "../../../base/table-name.js";
import { effectsOf, parseScriptOrExpression } from "../../../googlesql/statements/script-effects.js";
import { tokenize } from "../../../googlesql/syntax/index.js";
import { isHosted, type Action, type Storage } from "../../../model/action.js";
import { nameEdit } from "../../../warehouse/bigquery/redirect.js";
import type { FullName } from "../../../warehouse/bigquery/resources.js";
import type { ScratchDataset } from "../../../warehouse/bigquery/scratch-dataset.js";
import type { Side } from "../scope/scope.js";
import { trespassesIn, type Trespass } from "./trespass.js";
import { leftToGoogle, type LeftOut } from "./workshop.js";

const MOVABLE_KINDS: readonly Action["kind"][] = ["table", "view", "incremental", "load", "operations", "assertion"];
const NO_OPERATION = "SELECT 1";
const STATEMENT_SHOWN = 80;

/** Moves all that one side creates into the review's dataset. Any other name still means the production table. */
export class Relocation {
  readonly leftOut: LeftOut[];
  private readonly unrun: ReadonlySet<Action>;
  /** By full name, the new names of the side's actions and of all that they create. */
  private readonly homes = new Map<string, FullName>();
  /** The full names of those that SQL will find there. */
  private readonly moved = new Set<string>();
  /** Those that tables came from. A position here keeps apart tables of one name. */
  private readonly datasets: string[] = [];

  /** `gone` are tables that production still has, but that this side must not find. */
  constructor(
    private readonly side: Side,
    private readonly destination: ScratchDataset,
    gone: readonly TableName[],
  ) {
    const rebuilt = side.actions
      .flatMap((action) => [action.target, ...side.links.footprintOf(action).creates])
      .map(shortName);
    const whole = side.actions.flatMap((action) => this.obstacleTo(action, rebuilt) ?? []);
    this.unrun = new Set(whole.map(({ action }) => action));
    const actions = side.actions.filter((action) => this.runs(action));
    for (const action of actions) {
      const { creates } = side.links.footprintOf(action);
      this.homeFor(action.target);
      // An operation's name is a table's only if its own SQL makes it one.
      for (const name of action.kind === "operations" ? creates : [action.target, ...creates]) this.move(name);
    }
    for (const name of gone) this.move(name);
    this.leftOut = [...whole, ...actions.flatMap((action) => this.statementsLeftOut(action))];
  }

  runs(action: Action): boolean {
    return !this.unrun.has(action);
  }

  /** Undefined for a table that is read from production. */
  find(table: TableName): FullName | undefined {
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
    return fullName({ ...table, project: table.project ?? this.destination.defaultProject });
  }

  /** The old name ends the new one, since a run finds some tables by adding to another's name, as with `_errors`. */
  private homeFor(table: TableName): void {
    const dataset = this.keyOf({ ...table, name: "" });
    if (!this.datasets.includes(dataset)) this.datasets.push(dataset);
    const name = `${this.side.name}_${this.datasets.indexOf(dataset)}_${table.name}`;
    this.homes.set(this.keyOf(table), { ...this.destination.dataset, name });
  }

  private move(table: TableName): void {
    this.homeFor(table);
    this.moved.add(this.keyOf(table));
  }

  private obstacleTo(action: Action, rebuilt: readonly string[]): LeftOut | undefined {
    const because = (reason: string): LeftOut => ({ action, reason, place: action.place });
    if (isHosted(action)) return leftToGoogle(action);
    if (!MOVABLE_KINDS.includes(action.kind)) return because("its rows are in production alone");
    if (action.kind === "load" && action.source.sample) return because("it would load sample data");
    const wildcard = this.side.links
      .footprintOf(action)
      .reads.find((name) => name.name.endsWith("*") && rebuilt.some((table) => reaches(name, table)));
    if (wildcard) return because(`${shortName(wildcard)} would read production's tables in place of the changed ones`);
    const taint = sqlOf(action)
      .flatMap((sql) => this.trespassesOf(sql))
      .find(({ taintsScript }) => taintsScript);
    return taint && because(taint.reason);
  }

  private trespassesOf(sql: Sql): Trespass[] {
    const all = trespassesIn(effectsOf(parseScriptOrExpression(sql).tree), (name) => this.find(name) !== undefined);
    // One within another, as in a procedure's body, goes with it.
    return all.filter((inner) => !all.some((outer) => outer !== inner && holds(outer, inner.node.range.start)));
  }

  private statementsLeftOut(action: Action): LeftOut[] {
    const found = sqlOf(action).flatMap((sql) =>
      this.trespassesOf(sql).map(({ node: { range }, reason }): LeftOut => {
        const statement = sql.text.slice(range.start, range.end).replace(/\s+/g, " ").slice(0, STATEMENT_SHOWN);
        return { action, statement, reason, place: placeInSql(sql, range) ?? action.place };
      }),
    );
    // An incremental table has its operations twice.
    return [...new Map(found.map((one) => [`${one.place.line} ${one.statement}`, one])).values()];
  }

  private editsOf(sql: Sql): Edit[] {
    const trespasses = this.trespassesOf(sql);
    const tokens = tokenize(sql.text);
    const { mentions, routines } = effectsOf(parseScriptOrExpression(sql).tree);
    const names = [...mentions, ...routines].flatMap((mention): Edit[] => {
      const home = this.find(mention.table);
      const isDropped = trespasses.some((trespass) => holds(trespass, mention.path.range.start));
      // Only production's table has a past.
      return home && !isDropped && !mention.isInThePast ? [nameEdit(mention, tokens, quoteTable(home))] : [];
    });
    return [...names, ...trespasses.map(({ node }) => ({ range: node.range, text: NO_OPERATION }))];
  }
}

const holds = ({ node: { range } }: Trespass, offset: number): boolean => offset >= range.start && offset < range.end;

/** The dataset's expiry must hold, and an Iceberg table would write to production's bucket. */
function expiringStorage({ additionalOptions = {}, ...storage }: Storage): Storage {
  const kept = Object.entries(additionalOptions).filter(([name]) => name.toLowerCase() !== "expiration_timestamp");
  return { ...storage, iceberg: undefined, additionalOptions: Object.fromEntries(kept) };
}
