// Pairs the actions that one project has in two environments. Settings and vars can change any part of a name, so an
// action is known by where it is defined.

import { formatPlace } from "../base/source.js";
import { fullName, type TableName } from "../base/table-name.js";
import { writtenName, type Action } from "../model/action.js";
import type { Counterparts } from "../model/environment.js";

/** From the surest to the loosest. One call in a loop defines many actions, and a var may be part of a table's name. */
const IDENTITIES: readonly ((action: Action) => string)[] = [
  (action) => `${formatPlace(action.place)} ${action.canonicalTarget.dataset}.${writtenName(action)}`,
  (action) => `${formatPlace(action.place)} ${writtenName(action)}`,
  (action) => `${formatPlace(action.place)} ${action.kind}`,
];

/** Actions that can't be told apart have no counterpart, since a guess could read the wrong table. */
export function pairActions(here: readonly Action[], there: readonly Action[]): Counterparts {
  const names = new Map<string, TableName>();
  for (const identify of IDENTITIES) {
    const others = onlyOnes(there, identify);
    for (const [identity, action] of onlyOnes(here, identify)) {
      const other = others.get(identity);
      if (action && other && !names.has(fullName(action.target))) names.set(fullName(action.target), other.target);
    }
  }
  return { here, there, nameThere: (target) => names.get(fullName(target)) };
}

/** The action with each identity, or undefined if several have it. */
function onlyOnes(actions: readonly Action[], identify: (action: Action) => string): Map<string, Action | undefined> {
  const found = new Map<string, Action | undefined>();
  for (const action of actions) found.set(identify(action), found.has(identify(action)) ? undefined : action);
  return found;
}
