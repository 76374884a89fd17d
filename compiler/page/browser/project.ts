import type { PageAction, PageData } from "../page-data.js";

export const project = JSON.parse(document.getElementById("page-data")?.textContent ?? "") as PageData;

export function addTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

export const actionAt = (position: number | undefined): PageAction | undefined => project.actions[position ?? -1];

export const isAssertion = ({ kind }: PageAction): boolean => kind === "assertion";

export const dependenciesOf = ({ dependencies }: PageAction): PageAction[] =>
  dependencies.flatMap((position) => actionAt(position) ?? []);

const byId = new Map(project.actions.map((action) => [action.id, action]));
const dependents = new Map<PageAction, PageAction[]>();
for (const action of project.actions) for (const parent of dependenciesOf(action)) addTo(dependents, parent, action);

export const findAction = (id: string | undefined): PageAction | undefined => byId.get(id ?? "");

export const dependentsOf = (action: PageAction): PageAction[] => dependents.get(action) ?? [];

export const assertionsOf = (table: PageAction): PageAction[] => dependentsOf(table).filter(isAssertion);

export const failedAuditsOf = (table: PageAction): PageAction[] =>
  assertionsOf(table).filter(({ audits, outcome }) => actionAt(audits) === table && outcome?.status === "failed");

/** Its last status, or why it has none. A table has failed if one of its audits has, even though it was not rebuilt. */
export function stateOf(action: PageAction): string {
  const { outcome, disabled, kind } = action;
  if (disabled) return "disabled";
  if (failedAuditsOf(action).length > 0) return "failed";
  return outcome?.status ?? (kind === "declaration" ? "declared" : "not run");
}

export const needsAttention = (action: PageAction): boolean => ["failed", "warned"].includes(stateOf(action));
