// The compiled graph is Dataform's: it knows only of `ref` and `dependencies`. SQL can also name a table or a function
// of the project outright, and a run that ignored this would leave the reader stale. So a run, its plan and a review
// all follow the graphs made here, which have the compiled graph's actions and dependencies, and more dependencies.
// None is added that would close a cycle, and every audit stays the audit of its table.

import type { Diagnostic } from "../../base/diagnostic.js";
import { getOrAdd } from "../../base/maps.js";
import { shortName, type TableName } from "../../base/table-name.js";
import { possiblePlans } from "../../lower/index.js";
import { hasOutput, isErrorTable, writtenName, type Action } from "../../model/action.js";
import { reachable, upstreamOf, withDependencies, type Dependency, type Graph } from "../../model/graph.js";
import { sqlOf } from "./action-sql.js";
import { footprintOf, Writers } from "./footprint.js";

export interface RunOrder {
  /** Each action also depends on those that make what it reads. A selection grows along this graph. */
  readonly byReads: Graph;
  /** Besides, a table is changed only after it is made, and read only after it is filled. Steps run in this order. */
  readonly byEffects: Graph;
}

/** A dependency that only the SQL shows. */
interface Use extends Dependency {
  readonly name: TableName;
}

export function findRunOrder(graph: Graph): RunOrder {
  const { reads, changes, readsOfWritten } = findUses(graph);
  const byReads = withDependencies(graph, reads);
  return { byReads, byEffects: withDependencies(byReads, [...changes, ...readsOfWritten]) };
}

/** For each action, a warning for every other one that it reads with no `ref` to it. */
export function missingRefWarnings(graph: Graph): Map<Action, Diagnostic[]> {
  const { reads } = findUses(graph);
  const ordered = withDependencies(graph, reads);
  const warnings = new Map<Action, Diagnostic[]>();
  for (const use of reads.filter(({ name, on }) => shortName(name) === shortName(on.target))) {
    warnings.set(use.action, [...(warnings.get(use.action) ?? []), missingRef(use, ordered)]);
  }
  return warnings;
}

function missingRef({ action, on, name }: Use, ordered: Graph): Diagnostic {
  const isCycle = !ordered.dependenciesOf(action).includes(on) && upstreamOf(ordered, [on]).has(action);
  return {
    code: "missing-ref",
    severity: "warning",
    message: isCycle
      ? `${shortName(name)} is built after this action, which therefore reads what the run before left there.`
      : `${shortName(name)} is built by this project, but is named here without ref.`,
    hint: isCycle
      ? "The two depend on each other. If that is not meant, remove one of the reads."
      : `Write \${ref("${writtenName(on)}")}, so that Dataform also builds it first, and a schema suffix applies to it.`,
    place: footprintOf(action).placeOf(name) ?? action.place,
  };
}

function findUses(graph: Graph): Record<"reads" | "changes" | "readsOfWritten", Use[]> {
  const enabled = graph.actions.filter(({ disabled, kind }) => !disabled && kind !== "declaration");
  const { creators, inserters } = findWriters(enabled);
  const usesOf = (action: Action, names: readonly TableName[], writers: Writers): Use[] => {
    const known = new Set([action, ...graph.dependenciesOf(action)]);
    return names.flatMap((name) => {
      // Actions that each create or fill one table, such as a log, need not wait for each other.
      const isOwn = !name.name.endsWith("*") && [creators, writers].some((some) => some.of(name).includes(action));
      const others = isOwn ? [] : writers.of(name).filter((writer) => !known.has(writer));
      for (const writer of others) known.add(writer);
      return others.map((on) => ({ action, on, name }));
    });
  };
  const mayName = mayNameWriter([...creators.all(), ...inserters.all()], graph);
  // An error table has no step, so its SQL never runs on its own.
  const users = enabled.filter((action) => !isErrorTable(action) && mayName(action));
  return {
    reads: users.flatMap((action) => usesOf(action, footprintOf(action).reads, creators)),
    changes: users.flatMap((action) => usesOf(action, footprintOf(action).changes, creators)),
    readsOfWritten: users.flatMap((action) => usesOf(action, footprintOf(action).reads, inserters)),
  };
}

function findWriters(actions: readonly Action[]): Record<"creators" | "inserters", Writers> {
  const [creators, inserters, procedures] = [new Writers(), new Writers(), new Writers()];
  for (const action of actions)
    if (hasOutput(action) || action.kind === "assertion") creators.add(action.target, action);
  const scripts = actions.filter(hasOperations);
  for (const action of scripts) {
    const footprint = footprintOf(action);
    for (const name of footprint.creates) creators.add(name, action);
    for (const name of footprint.fills) inserters.add(name, action);
    for (const name of footprint.procedures) procedures.add(name, action);
  }
  // A procedure writes when it is called, and may call others.
  for (const caller of scripts) {
    const called = reachable([caller], (one) => footprintOf(one).reads.flatMap((name) => procedures.of(name)));
    called.delete(caller);
    for (const { creates, fills, procedures: defined } of [...called].map(footprintOf)) {
      for (const name of [...creates, ...fills]) if (!defined.includes(name)) inserters.add(name, caller);
    }
  }
  return { creators, inserters };
}

function hasOperations(action: Action): boolean {
  return (
    action.kind === "operations" || possiblePlans(action).some(({ before, after }) => before.length + after.length > 0)
  );
}

/** Other letters split a word, which lets only more actions through. A dataset's name has none, so every name has a word. */
const WORDS = /\w+/g;
const WILDCARD = /[\w.]\*`|\w\*(?!\S)/;

/**
 * Parsing every action would slow down each run, and nearly all of them name only their refs. So this tells from an
 * action's words alone whether it could name something that another action, not yet among its dependencies, writes.
 */
function mayNameWriter(written: ReturnType<Writers["all"]>, graph: Graph): (action: Action) => boolean {
  const byLastWord = new Map<string, { words: string[]; writer: Action }[]>();
  for (const { name, action } of written) {
    const words = shortName(name).match(WORDS) ?? [];
    getOrAdd(byLastWord, words.at(-1) ?? "", () => []).push({ words, writer: action });
  }
  return (action) => {
    const text = sqlOf(action)
      .map((sql) => sql.text)
      .join("\n");
    const present = new Set(text.match(WORDS));
    const known = new Set([action, ...graph.dependenciesOf(action)]);
    const candidates = [...present]
      .filter((word) => byLastWord.has(word))
      .flatMap((word) => byLastWord.get(word) ?? []);
    return (
      WILDCARD.test(text) ||
      candidates.some(({ words, writer }) => !known.has(writer) && words.every((word) => present.has(word)))
    );
  };
}
