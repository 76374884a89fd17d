import { expect, test } from "@jest/globals";
import { compileProject } from "../../compiler/dataform/compile.js";
import { memoryFiles } from "../../compiler/dataform/project/files.js";
import { findAudits } from "../../compiler/model/audits.js";

const GRAPH = `
  declare({ name: "outside" });
  publish("raw", "SELECT 1");
  publish("staged", { dependencies: ["raw"] }).query("SELECT 1");
  publish("left", { dependencies: ["staged"] }).query("SELECT 1");
  publish("right", { dependencies: ["staged"] }).query("SELECT 1");
  operate("tidy", "SELECT 1");
  assert("raw_check", "SELECT 1").dependencies(["raw"]);`;

test.each([
  [["staged"], "staged"],
  [["left", "raw"], "left"],
  [["raw_check", "staged"], "staged"],
  [["raw_check", "raw"], "raw"],
  [["left", "right"], undefined],
  [["staged", "outside"], undefined],
  [["outside"], undefined],
  [["tidy"], undefined],
  [["raw_check"], undefined],
  [[], undefined],
])("an assertion on %j audits %s", (dependencies, audited) => {
  const { graph, diagnostics } = compileProject(
    memoryFiles({
      "workflow_settings.yaml": "defaultProject: p\ndefaultDataset: d\n",
      "definitions/all.js": `${GRAPH}\nassert("subject", "SELECT 1").dependencies(${JSON.stringify(dependencies)});`,
    }),
  );
  expect(diagnostics).toEqual([]);
  const subject = graph.find({ project: "p", dataset: "d", name: "subject" });
  expect(findAudits(graph).get(subject)?.target.name).toBe(audited);
});
