// node bench/rename.mjs FOLDER...: tries to rename columns of each project, in memory, and counts why some are refused.
// A project with more than SAMPLE columns gets that many, drawn by SEED. Each result is compiled and checked anew.
import { basename } from "node:path";
import fc from "fast-check";
import { Checker } from "../dist/analysis/index.js";
import { isError, UserError } from "../dist/base/diagnostic.js";
import { formatPlace } from "../dist/base/source.js";
import { openProject, planRename, withChanges } from "../dist/commands/rename/index.js";
import { diskFiles } from "../dist/dataform/project/disk.js";

const SAMPLE = Number(process.env.SAMPLE ?? 40);
const SEED = Number(process.env.SEED ?? 20091201);

const errorCount = (compilation, sources) =>
  new Checker(compilation, sources).checkAll().diagnostics.filter(isError).length;
/** The message without its names, so that refusals of one kind are counted together. */
const causeOf = (message, names) =>
  names
    .reduce((text, name) => text.replaceAll(new RegExp(`\\b${name.replace(/\W/g, ".")}\\b`, "g"), "_"), message)
    .replace(/ into .*, where/, " into _, where");

const causes = new Map();
for (const folder of process.argv.slice(2)) {
  const project = await openProject(diskFiles(folder)).catch((error) => error);
  if (project instanceof Error) {
    console.log(`${basename(folder)}: ${project.message.split("\n")[0]}`);
    continue;
  }
  const columns = [...project.checks.values()]
    .filter(({ action }) => "body" in action && !action.errorsOf)
    .flatMap(({ action, columns: own }) => own.map(({ name }) => ({ kind: "column", action, name })));
  const count = Math.min(SAMPLE, columns.length);
  const [tried] = fc.sample(fc.shuffledSubarray(columns, { minLength: count, maxLength: count }), {
    seed: SEED,
    numRuns: 1,
  });
  const errors = errorCount(project.compilation, project.sources);
  let [renamed, broken] = [0, 0];
  for (const column of tried) {
    try {
      const changed = project.compile(withChanges(project.files, await planRename(project, column, "newly_named")));
      renamed++;
      if (errorCount(changed, project.sources) > errors) broken++;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const [{ message, place }] = error.diagnostics;
      const cause = causeOf(message, [column.name, column.action.target.name]);
      const example = `${basename(folder)} ${column.action.target.name}.${column.name} at ${place && formatPlace(place)}`;
      causes.set(cause, [...(causes.get(cause) ?? []), example]);
    }
  }
  console.log(
    `${basename(folder)}: ${renamed} of ${count} renamed, of ${columns.length} known columns; ${broken} with new errors; ${errors} errors before`,
  );
}
for (const [cause, examples] of [...causes].sort((a, b) => b[1].length - a[1].length)) {
  console.log(
    `\n${examples.length}  ${cause}\n${examples
      .slice(-3)
      .map((example) => `    ${example}`)
      .join("\n")}`,
  );
}
