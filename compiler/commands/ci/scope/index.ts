// Decides what a review builds. The actions that changed (changes.ts), and all that they bear on in either version
// (links.ts), are built on each side. The unchanged actions that those need are shared. The part of the base that may
// come out differently each time is built twice, so that chance is not reported as a change.

import { rewriteAction, sqlOf } from "../../../analysis/order/action-sql.js";
import type { Edit, Sql } from "../../../base/sql.js";
import { fullName } from "../../../base/table-name.js";
import { tokenize } from "../../../googlesql/syntax/index.js";
import { clockEdits } from "../../../lower/clock.js";
import { readSql } from "../../../lower/effects.js";
import type { Action } from "../../../model/action.js";
import type { Version, Versions } from "../base.js";
import type { Change } from "./changes.js";
import { downstreamNames, Links } from "./links.js";

/** One build of the project. */
export interface Side {
  readonly name: "head" | "base" | "rerun";
  readonly version: Version;
  readonly links: Links;
  /** What it builds for itself, in run order. */
  readonly actions: readonly Action[];
}

/** What a review builds. */
export interface Scope {
  readonly head: Side;
  readonly base: Side;
  /** The part of the base that may come out differently each time. Building it twice shows what does. */
  readonly rerun: Side;
  /** The head's unchanged actions that either side needs. */
  readonly shared: readonly Action[];
  /** The time that all sides take it to be. */
  readonly now: Date;
}

/** `fixtures` are the tables, as `dataset.table`, whose stand-ins differ. */
export function findScope(versions: Versions, changes: readonly Change[], fixtures: readonly string[]): Scope {
  const now = new Date();
  const links = { head: new Links(versions.head.graph), base: new Links(versions.base.graph) };
  const affected = downstreamNames(Object.values(links), [
    ...changes
      .filter(({ cause }) => cause !== "notes")
      .flatMap(({ action, former }) => (former ? [action, former] : action)),
    ...fixtures.flatMap((table) => links.head.readersOf(table)),
  ]);
  const isAffected = ({ target }: Action): boolean => affected.has(fullName(target));
  const sideOf = (name: "head" | "base"): Side => ({
    name,
    version: versions[name],
    links: links[name],
    actions: versions[name].graph.actions.filter((action) => isAffected(action) && isRun(action)),
  });
  const head = sideOf("head");
  const wholeBase = sideOf("base");
  const base = { ...wholeBase, actions: wholeBase.actions.filter(leavesSomething) };

  const needed = new Set(
    [head, base].flatMap((side) => [...side.links.upstreamOf(side.actions)].map(({ target }) => fullName(target))),
  );
  const shared = versions.head.graph.actions.filter(
    (action) => needed.has(fullName(action.target)) && !isAffected(action) && isRun(action) && leavesSomething(action),
  );
  return { head, base, rerun: rerunOf(base, now), shared, now };
}

const isRun = ({ kind, disabled }: Action): boolean => !disabled && kind !== "declaration";
const leavesSomething = ({ kind }: Action): boolean => kind !== "assertion";

function rerunOf(base: Side, now: Date): Side {
  const { links } = base;
  const own = new Set(base.actions);
  // A shared table has the same rows for every side, however they came about. A view or a function runs anew.
  const runsForBase = new Set(base.actions);
  for (const action of runsForBase) {
    for (const input of links.inputsOf(action)) {
      if (input.kind === "view" || input.kind === "operations") runsForBase.add(input);
    }
  }
  const varying = [...runsForBase].filter((action) =>
    sqlOf(withClockAt(action, now)).some((sql) => readSql(sql).variation),
  );
  const tainted = downstreamNames([links], varying);
  const needed = links.upstreamOf([...own].filter(({ target }) => tainted.has(fullName(target))));
  return { ...base, name: "rerun", actions: base.actions.filter((action) => needed.has(action)) };
}

/** A script with a loop keeps the real clock, since it may be waiting for time to pass. */
const LOOPS = ["LOOP", "WHILE", "UNTIL"];

/** Stops the clock for an action, so that a table built a moment later is no different for it. */
export function withClockAt(action: Action, now: Date): Action {
  // An assertion may judge live tables, in which rows newer than `now` are no fault.
  return action.kind === "assertion" ? action : rewriteAction(action, { edits: (sql) => editsFor(sql, now) });
}

function editsFor({ text }: Sql, now: Date): Edit[] {
  const tokens = tokenize(text);
  const has = (word: string): boolean => tokens.some(({ key }) => key === word);
  // A column's default must stay a call. A variable's need not.
  const hasColumnDefault = has("DEFAULT") && has("TABLE");
  return LOOPS.some(has) || hasColumnDefault ? [] : clockEdits(tokens, now);
}
