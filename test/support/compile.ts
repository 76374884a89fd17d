import { expect } from "@jest/globals";
import { formatPlace } from "../../compiler/base/source.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { dataformJson } from "../../compiler/dataform/json.js";
import { memoryFiles } from "../../compiler/dataform/project/files.js";

const SETTINGS = "defaultProject: p\ndefaultDataset: d\ndefaultAssertionDataset: checks\nvars:\n  year: '2024'\n";

/** Compiles in memory. A path with no folder lies in definitions/, and one that starts with / at the project's root. */
export function compileFiles(files, options?) {
  const placed = Object.entries(files).map(([path, text]) => [
    path.includes("/") ? path.replace(/^\//, "") : `definitions/${path}`,
    text,
  ]);
  return compileProject(memoryFiles({ "workflow_settings.yaml": SETTINGS, ...Object.fromEntries(placed) }), options);
}

/** The actions of a sound project, in Dataform's JSON, by name. */
export function actionsOf(files, options?) {
  const compilation = compileFiles(files, options);
  expect(compilation.diagnostics).toEqual([]);
  const lists = Object.values(JSON.parse(JSON.stringify(dataformJson(compilation)))).filter(Array.isArray);
  return Object.fromEntries(
    lists.flat().flatMap((action) => (action.target ? [[action.canonicalTarget.name, action]] : [])),
  );
}

/** Each diagnostic as `file:line:column code`. */
export function problemsOf(files, options?) {
  return compileFiles(files, options).diagnostics.map(
    ({ place, code }) => `${place ? formatPlace(place).replace("definitions/", "") : "-"} ${code}`,
  );
}
