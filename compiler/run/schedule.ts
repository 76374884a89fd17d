import { lastIndexUpTo } from "../base/source.js";
import type { Action } from "../model/action.js";
import type { Graph } from "../model/graph.js";

type Order = Pick<Graph, "actions" | "dependenciesOf" | "dependentsOf">;

/**
 * Calls `work` on each action once all that it depends on are done, on at most `concurrency` at a time.
 * If `work` throws, nothing more starts, and the error is passed on once the work under way has ended.
 */
export async function schedule(
  graph: Order,
  concurrency: number,
  work: (action: Action) => Promise<void>,
): Promise<void> {
  const waitingFor = new Map(graph.actions.map((action) => [action, graph.dependenciesOf(action).length]));
  const chainLengths = longestChains(graph);
  const chainLengthOf = (action: Action): number => chainLengths.get(action) ?? 0;
  // Kept sorted, so that the head of the longest chain starts first.
  const ready: Action[] = [];
  const makeReady = (action: Action): void => {
    const length = chainLengthOf(action);
    const index = lastIndexUpTo(ready, -length, (other) => -chainLengthOf(other));
    const ahead = ready[index];
    ready.splice(ahead && chainLengthOf(ahead) >= length ? index + 1 : 0, 0, action);
  };
  const release = (action: Action): void => {
    for (const follower of graph.dependentsOf(action)) {
      const left = (waitingFor.get(follower) ?? 0) - 1;
      waitingFor.set(follower, left);
      if (left === 0) makeReady(follower);
    }
  };
  for (const [action, count] of waitingFor) if (count === 0) makeReady(action);

  const running = new Set<Promise<void>>();
  try {
    while (ready.length > 0 || running.size > 0) {
      for (const action of ready.splice(0, concurrency - running.size)) {
        const done: Promise<void> = work(action).then(() => {
          running.delete(done);
          release(action);
        });
        running.add(done);
      }
      await Promise.race(running);
    }
  } finally {
    await Promise.allSettled(running);
  }
}

/** The actions are in run order, so going backwards meets each action's followers first. */
function longestChains(graph: Order): Map<Action, number> {
  const lengths = new Map<Action, number>();
  for (const action of graph.actions.toReversed()) {
    const longest = graph.dependentsOf(action).reduce((most, next) => Math.max(most, lengths.get(next) ?? 0), 0);
    lengths.set(action, longest + 1);
  }
  return lengths;
}
