import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { changedActions } from "../../compiler/dataform/recompile.js";
import { selectActions } from "../../compiler/model/select.js";
import { compileFiles } from "../support/compile.js";

/** Node n is the view `tn`, and depends on those that `edges[n]` lists. */
function compileEdges(edges) {
  const code = `${JSON.stringify(edges)}.forEach((to, n) => publish("t" + n, (ctx) => to.map((m) => ctx.ref("t" + m)).join()))`;
  return compileFiles({ "a.js": code }, { timeoutMs: 100_000 });
}

function hasCycle(edges) {
  const left = new Set(edges.keys());
  for (let round = 0; round < edges.length; round++) {
    for (const n of left) if (!edges[n].some((m) => left.has(m))) left.delete(n);
  }
  return left.size > 0;
}

test("any graph is either put in order or has its cycle reported", () => {
  const graphs = fc.integer({ min: 1, max: 7 }).chain((size) =>
    fc.array(
      fc.array(fc.nat(size - 1), { maxLength: 2 }).map((to) => to.slice(to[0] % 2)),
      { minLength: size, maxLength: size },
    ),
  );
  fc.assert(
    fc.property(graphs, (edges) => {
      const { graph, diagnostics } = compileEdges(edges);
      expect(graph.actions).toHaveLength(edges.length);
      expect(diagnostics.some(({ code }) => code === "cycle")).toBe(hasCycle(edges));
      for (const [index, action] of hasCycle(edges) ? [] : graph.actions.entries()) {
        for (const dependency of graph.dependenciesOf(action)) {
          expect(graph.actions.indexOf(dependency)).toBeLessThan(index);
          expect(graph.dependentsOf(dependency).includes(action)).toBe(true);
        }
      }
    }),
  );
});

test("a chain of 20,000 refs", () => {
  const { graph, diagnostics } = compileEdges(Array.from({ length: 20_000 }, (_, n) => (n < 19_999 ? [n + 1] : [])));
  expect(diagnostics).toEqual([]);
  expect(graph.actions[0].target.name).toBe("t19999");
  expect(selectActions(graph, { actions: ["t0"], includeDeps: true }).length).toBe(20_000);
});

test("a cycle is shown as its path", () => {
  expect(compileEdges([[1], [2], [1]]).diagnostics).toMatchObject([
    { message: expect.stringContaining("d.t1 -> d.t2 -> d.t1") },
  ]);
});

const { graph } = compileFiles(
  {
    "a.js": `publish("raw", { tags: "load" });
      publish("clean", { dependencies: "raw", tags: "daily" });
      publish("other", { dependencies: "raw" });
      publish("report", { dependencies: "clean" });
      publish("report", { schema: "old" });`,
  },
  { overrides: { schemaSuffix: "dev" } },
);

const select = (selection) => selectActions(graph, selection).map(({ target }) => target.name);

test.each([
  [{ tags: ["daily"], actions: ["raw"] }, ["raw", "clean"]],
  [{ actions: ["p.d_dev.clean"], includeDeps: true }, ["raw", "clean"]],
  [{ actions: ["d.clean"], includeDependents: true }, ["clean", "report"]],
  [{ actions: ["clean"], includeDeps: true, includeDependents: true }, ["raw", "clean", "other", "report"]],
  [{ actions: ["r*"] }, ["raw", "report", "report"]],
])("selecting %j", (selection, expected) => expect(select(selection)).toEqual(expected));

test.each([
  [{ tags: ["dialy"] }, { code: "unknown-tag", hint: 'Did you mean "daily"?' }],
  [{ actions: ["claen"] }, { code: "unknown-action", hint: 'Did you mean "clean"?' }],
  [{ actions: ["report"] }, { code: "ambiguous-action" }],
])("refusing %j", (selection, problem) => {
  expect(() => select(selection)).toThrow(expect.objectContaining({ diagnostics: [expect.objectContaining(problem)] }));
});

test("an edit changes only the actions whose SQL it can reach", () => {
  const actionsWith = (code) => compileFiles({ "a.js": `${code}; publish("same", "SELECT 1")` }).graph.actions;
  const before = actionsWith('publish("v", { labels: { a: "1", b: "2" } }).query("x")');
  const changedBy = (code) => changedActions(actionsWith(code), before).map(({ target }) => target.name);
  expect(changedBy('\n\npublish("new"); publish("v", { labels: { a: "1", b: "2" } }).query("x")')).toEqual(["new"]);
  expect(changedBy('publish("v", { labels: { a: "1", b: "2" } }).query("y")')).toEqual(["v"]);
  expect(changedBy('publish("v", { labels: { a: "1" } }).query("x")')).toEqual(["v"]);
});
