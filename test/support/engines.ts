import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { afterEach, expect } from "@jest/globals";
import { toPlainValue } from "../../compiler/base/plain-value.js";
import { sqlFromText } from "../../compiler/base/sql.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { readSettings } from "../../compiler/dataform/project/settings.js";
import { run } from "../../compiler/index.js";
import { withWarehouse } from "../../compiler/warehouse/index.js";
import { StandIn } from "./bigquery/stand-in.js";
import { COMMAND } from "./command.js";
import { onlyReads, project, statusesOf } from "./project.js";
import { rollBackIn } from "./rollback.js";

/** Tests that say `describe.each(ENGINES)` also run on real BigQuery, at a small cost, if this names a project. */
const REAL_PROJECT = process.env.SQLXC_TEST_PROJECT;

export const ENGINES = ["local", "stand-in", ...(REAL_PROJECT ? ["real BigQuery"] : [])];

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});

/** A stand-in for BigQuery that lasts as long as the test, and fails it if it met a request that it does not know. */
export async function startStandIn() {
  const standIn = await StandIn.start();
  cleanUps.push(async () => {
    await standIn.stop();
    expect(standIn.bugs).toEqual([]);
  });
  return standIn;
}

/** `project(files)` on one of `ENGINES`. */
export async function projectOn(engine, files) {
  const { folder, write } = project(files);
  return { write, ...(await folderOn(engine, folder)) };
}

/**
 * The project in `folder` on one of `ENGINES`. `options` are what any function that takes engine options needs.
 * On real BigQuery its datasets get a suffix, which `rows` adds to the default ones, and are dropped after the test.
 */
export async function folderOn(engine, folder) {
  const standIn = engine === "stand-in" ? await startStandIn() : undefined;
  const overrides =
    engine === "real BigQuery"
      ? { defaultDatabase: REAL_PROJECT, schemaSuffix: `test_${randomBytes(4).toString("hex")}` }
      : {};
  const options = {
    engine: engine === "local" ? "local" : "bigquery",
    emulatorHost: standIn?.host,
    showFailingRows: true,
    overrides,
  };
  const settings = () => readSettings(diskFiles(folder), overrides);
  const datasets = () => [settings().defaultSchema, settings().assertionSchema].filter(Boolean);
  const open = (work, more?) =>
    withWarehouse({ ...options, ...more, settings: settings(), projectFolder: folder }, work);
  const suffixed = (sql) =>
    overrides.schemaSuffix
      ? sql.replace(new RegExp(`\\b(${datasets().join("|")})(?=\\.)`, "g"), `$1_${overrides.schemaSuffix}`)
      : sql;

  async function rows(sql) {
    const readOnly = engine === "local" && onlyReads(sql);
    const result = await open((warehouse) => warehouse.execute(sqlFromText(suffixed(sql))), { readOnly });
    return result.rows.map((row) => result.columns.map(({ type }, index) => toPlainValue(row[index], type)));
  }

  if (overrides.schemaSuffix) {
    cleanUps.push(() =>
      rows(
        datasets()
          .map((name) => `DROP SCHEMA IF EXISTS ${name}_${overrides.schemaSuffix} CASCADE;`)
          .join("\n"),
      ),
    );
  }
  const runWith = (more = {}) => run(folder, { ...options, ...more, overrides: { ...overrides, ...more.overrides } });
  const env = { SQLXC_ENGINE: options.engine, BIGQUERY_EMULATOR_HOST: standIn?.host };
  return {
    folder,
    standIn,
    options,
    open,
    rows,
    run: runWith,
    rollBack: (table) => rollBackIn(folder, table, options),
    statuses: async (more?) => statusesOf(await runWith(more)),
    /** The built command, on the local engine or the stand-in. Await its `ended`, or call `sqlxc`. */
    start: (args) => startCommand(folder, args, env),
    sqlxc: (args, moreEnv?) => startCommand(folder, args, { ...env, ...moreEnv }).ended,
  };
}

/** The stand-in lives in this process, so waiting for the command must not block it. */
function startCommand(folder, args, env) {
  const child = spawn(process.execPath, [COMMAND, ...args], {
    cwd: folder,
    env: { ...process.env, FORCE_COLOR: undefined, NO_COLOR: "1", ...env },
  });
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
    ([stdout, stderr, [status]]) => ({ status, stdout, stderr, output: stdout + stderr }),
  );
  return { child, ended };
}
