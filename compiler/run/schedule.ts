import type { Action } from "../model/action.js";
import type { Graph } from "../model/graph.js";

export interface Task<T> {
  readonly item: T;
  readonly after: readonly T[];
}

/**
 * Calls `work` on each item once all that it comes after are done, on at most `concurrency` at a time.
 * If `work` throws, nothing more starts, and the error is passed on once the work under way has ended.
 */
export async function schedule<T>(
  tasks: readonly Task<T>[],
  concurrency: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const waitingFor = new Map(tasks.map(({ item, after }) => [item, after.length]));
  const followers = new Map<T, T[]>(tasks.map(({ item }) => [item, []]));
  for (const { item, after } of tasks) for (const earlier of after) followers.get(earlier)?.push(item);

  const chainLengths = longestChains(tasks, followers);
  const chainLengthOf = (item: T): number => chainLengths.get(item) ?? 0;
  // Kept sorted, so that the head of the longest chain starts first.
  const ready: T[] = [];
  const makeReady = (item: T): void => {
    ready.splice(ready.findLastIndex((other) => chainLengthOf(other) >= chainLengthOf(item)) + 1, 0, item);
  };
  const release = (item: T): void => {
    for (const follower of followers.get(item) ?? []) {
      const left = (waitingFor.get(follower) ?? 0) - 1;
      waitingFor.set(follower, left);
      if (left === 0) makeReady(follower);
    }
  };
  for (const { item, after } of tasks) if (after.length === 0) makeReady(item);

  const running = new Set<Promise<void>>();
  try {
    while (ready.length > 0 || running.size > 0) {
      for (const item of ready.splice(0, concurrency - running.size)) {
        const done: Promise<void> = work(item).then(() => {
          running.delete(done);
          release(item);
        });
        running.add(done);
      }
      await Promise.race(running);
    }
  } finally {
    await Promise.allSettled(running);
  }
}

/** The tasks are in an order that they could run in, so going backwards meets each item's followers first. */
function longestChains<T>(tasks: readonly Task<T>[], followers: ReadonlyMap<T, readonly T[]>): Map<T, number> {
  const lengths = new Map<T, number>();
  for (const { item } of tasks.toReversed()) {
    const longest = (followers.get(item) ?? []).reduce((most, next) => Math.max(most, lengths.get(next) ?? 0), 0);
    lengths.set(item, longest + 1);
  }
  return lengths;
}

/** A task for each of the graph's actions, which comes after those that it depends on. */
export function tasksOf(graph: Graph): Task<Action>[] {
  return graph.actions.map((action) => ({ item: action, after: graph.dependenciesOf(action) }));
}
