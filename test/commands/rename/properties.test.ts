import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { isError } from "../../../compiler/base/diagnostic.js";
import { shortName } from "../../../compiler/base/table-name.js";
import { findModel, openProject, planRename } from "../../../compiler/commands/rename/index.js";
import { writeRename } from "../../../compiler/commands/rename/write.js";
import { diskFiles } from "../../../compiler/dataform/project/disk.js";
import { tokenize } from "../../../compiler/googlesql/syntax/index.js";
import { compile, openLocalWarehouse, run, UserError } from "../../../compiler/index.js";
import { renderAction } from "../../../compiler/lower/index.js";
import { scratchFolder } from "../../support/command.js";
import { REPOSITORY } from "../../support/shared.js";

const RENAMES = 2;
const RETAIL = ["workflow_settings.yaml", "definitions", "assertions", "includes", "data"];
const TABLE_KINDS = ["table", "view", "incremental", "load"];

function copyOf(project) {
  const folder = scratchFolder();
  for (const part of project === "." ? RETAIL : ["."]) {
    cpSync(join(REPOSITORY, project, part), join(folder, part), {
      recursive: true,
      filter: (path) => !path.endsWith(".sqlxc"),
    });
  }
  return folder;
}

/** Each table's rows, built in a warehouse of their own, without the time at which a row was set aside. */
async function buildRows(folder, name) {
  const file = join(folder, ".sqlxc", name);
  expect((await run(folder, { warehouse: file })).ok).toBe(true);
  const warehouse = await openLocalWarehouse(file);
  const tables = {};
  for (const action of compile(folder).graph.actions.filter(({ kind }) => TABLE_KINDS.includes(kind))) {
    const columns = "errorsOf" in action ? "* EXCEPT (error_caught_at)" : "*";
    const { rows } = await warehouse.query(`SELECT ${columns} FROM ${shortName(action.target)}`);
    tables[shortName(action.target)] = rows.map((row) => JSON.stringify(row)).sort();
  }
  await warehouse.close();
  return tables;
}

const tokensOf = (folder) =>
  compile(folder).defined.map((action) =>
    tokenize(
      (action.kind === "test" ? `${action.query.text};${action.expected.text}` : renderAction(action)?.text) ?? "",
    ).map(({ text }) => text),
  );

async function rename(project, { model, from, to }) {
  const renamed = { kind: "column", action: findModel(project, model), name: from } as const;
  writeRename(project.files, await planRename(project, renamed, to));
}

test.each([".", "examples/store-sales", "examples/web-sessions"])(
  "random columns of %s can be renamed, and back",
  async (name) => {
    const folder = copyOf(name);
    const [rows, tokens] = [await buildRows(folder, "before.duckdb"), tokensOf(folder)];
    let project = await openProject(diskFiles(folder));
    const columns = [...project.checks.values()]
      .filter(({ action }) => TABLE_KINDS.includes(action.kind))
      .flatMap(({ action, columns: own }) =>
        own.map((column) => ({ model: shortName(action.target), from: column.name })),
      );

    const done = [];
    for (const column of fc.sample(fc.shuffledSubarray(columns, { minLength: columns.length }), 1)[0]) {
      const step = { ...column, to: `renamed_${done.length}` };
      const refusal = await rename(project, step).catch((error) => error);
      if (refusal) {
        expect(refusal).toBeInstanceOf(UserError);
        continue;
      }
      project = await openProject(diskFiles(folder));
      const checks = [...project.checks.values()];
      expect(checks.flatMap(({ diagnostics }) => diagnostics).filter(isError)).toEqual([]);
      const names = project.checks.get(findModel(project, step.model)).columns.map((one) => one.name);
      expect([step.from, step.to].map((one) => names.includes(one))).toEqual([false, true]);
      if (done.push(step) === RENAMES) break;
    }
    expect(done).toHaveLength(RENAMES);
    expect(await buildRows(folder, "after.duckdb")).toEqual(rows);

    for (const { model, from, to } of done.toReversed())
      await rename(await openProject(diskFiles(folder)), { model, from: to, to: from });
    expect(tokensOf(folder)).toEqual(tokens);
  },
);
