import { footprintOf, reaches, Writers } from "../../../analysis/order/footprint.js";
import { fullName, isSameName } from "../../../base/table-name.js";
import { isErrorTable, type Action } from "../../../model/action.js";
import { reachable, type Graph } from "../../../model/graph.js";

/** How a project's actions bear on each other: by their dependencies, and by the names in their SQL. */
export class Links {
  private readonly creators = new Writers();
  private readonly changers = new Writers();

  constructor(readonly graph: Graph) {
    for (const action of graph.actions.filter(({ disabled }) => !disabled)) {
      const footprint = footprintOf(action);
      for (const name of [action.target, ...footprint.creates]) this.creators.add(name, action);
      for (const name of footprint.changes) this.changers.add(name, action);
    }
  }

  /** The other actions that make what this one names. */
  private creatorsFor(action: Action): Action[] {
    const { reads, changes } = footprintOf(action);
    return [...reads, ...changes].flatMap((name) => this.creators.of(name)).filter((creator) => creator !== action);
  }

  /** Every action whose work this one may see. */
  inputsOf(action: Action): Action[] {
    if (action.disabled) return [];
    const changers = footprintOf(action)
      .reads.flatMap((name) => this.changers.of(name))
      .filter((other) => other !== action);
    // A table and its error table are only ever built together.
    const errors = this.graph.dependentsOf(action).filter((other) => isErrorTableOf(action, other));
    return [...new Set([...this.graph.dependenciesOf(action), ...this.creatorsFor(action), ...changers, ...errors])];
  }

  readersOf(table: string): Action[] {
    return this.graph.actions.filter((action) => footprintOf(action).reads.some((name) => reaches(name, table)));
  }

  /** The actions, and all that they need. */
  upstreamOf(actions: Iterable<Action>): Set<Action> {
    return reachable(actions, (action) => this.inputsOf(action));
  }
}

/** The full names of the actions, and of all that they bear on in any of the versions. */
export function downstreamNames(versions: readonly Links[], actions: readonly Action[]): Set<string> {
  const followers = new Map<string, Set<string>>();
  for (const links of versions) {
    for (const action of links.graph.actions) {
      for (const input of links.inputsOf(action)) {
        const name = fullName(input.target);
        followers.set(name, (followers.get(name) ?? new Set<string>()).add(fullName(action.target)));
      }
    }
  }
  const names = actions.map(({ target }) => fullName(target));
  return reachable(names, (name) => followers.get(name) ?? []);
}

function isErrorTableOf({ target }: Action, other: Action): boolean {
  return isErrorTable(other) && isSameName(other.errorsOf, target);
}
