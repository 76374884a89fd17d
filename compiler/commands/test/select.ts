import type { Action, TestAction } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import { selectActions, type Selection } from "../../model/select.js";

/** The tests that are selected themselves, and those of the selected tables. */
export function selectTests(graph: Graph, selection: Selection): TestAction[] {
  const withTests = { ...graph, actions: [...graph.actions, ...graph.tests] };
  const selected = new Set<Action | undefined>(selectActions(withTests, selection));
  return graph.tests.filter((test) => selected.has(test) || (test.tested && selected.has(graph.find(test.tested))));
}
