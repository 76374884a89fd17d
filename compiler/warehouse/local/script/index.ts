// Interprets a GoogleSQL script. Control flow and variables are handled here, since DuckDB has neither. Each other
// statement is analysed only when its turn comes, as an earlier one may have created what it reads, and perform.ts then
// carries it out. A jump (BREAK, CONTINUE or RETURN) is a return value and an error is an exception, which is given the
// statement that it came from.

import { UserError } from "../../../base/diagnostic.js";
import { placeInSql, type Sql } from "../../../base/sql.js";
import { nowInMicros } from "../../../base/temporal/calendar.js";
import { STRING, structOf } from "../../../base/types.js";
import { fold } from "../../../googlesql/analysis/names.js";
import { branchChoice, conditionOf } from "../../../googlesql/statements/control-flow.js";
import { analyseQueryStatement } from "../../../googlesql/statements/statement.js";
import { readScript } from "../../../googlesql/statements/structure.js";
import { partsOf, tableNameOf } from "../../../googlesql/statements/names.js";
import { withNested } from "../../../googlesql/statements/script-effects.js";
import { tableMentions } from "../../../googlesql/syntax/table-mentions.js";
import type * as syntax from "../../../googlesql/syntax/tree/index.js";
import type { RowSink, ScriptResult } from "../../warehouse.js";
import type { LocalSession } from "../session.js";
import { callProcedure, executeImmediate } from "./calls.js";
import { failure, fromStatement, ScriptError } from "./errors.js";
import { perform } from "./perform.js";
import { evaluate, notify, prepare, readRows, Run, type Frame } from "./run.js";

/** How statements ended: with a BREAK, CONTINUE or RETURN that is still on its way out, or else with none. */
type Outcome = syntax.Jump | undefined;

/** What BigQuery may well have, though the local warehouse does not. */
const MISSING_OBJECTS = ["unknown-table", "unknown-procedure"];

export async function runScript(session: LocalSession, script: Sql, sink?: RowSink): Promise<ScriptResult> {
  const run = new Run(session, sink);
  await runFrame({ run, sql: script, variables: new Map(), depth: 0 });
  if (session.inTransaction) run.notices.add("The script left a transaction open, so its changes were rolled back.");
  return { ...run.result, notices: [...run.notices], ...(run.warnings.length > 0 && { warnings: run.warnings }) };
}

async function runFrame(frame: Frame): Promise<void> {
  const { tree, diagnostics } = readScript(frame.sql);
  if (diagnostics.length > 0) throw new UserError(diagnostics);
  // A transaction would not see a dataset that came to exist after it began, as when it first changes a fixture.
  if (tree.flatMap(withNested).some(({ kind }) => kind === "transaction")) {
    const changed = tableMentions(tree).filter(({ use }) => use === "change");
    await frame.run.session.prepareToChange(changed.map(({ path }) => tableNameOf(partsOf(path))));
  }
  await runStatements(frame, tree);
}

async function runStatements(frame: Frame, statements: readonly syntax.Statement[]): Promise<Outcome> {
  for (const node of statements) {
    try {
      const jump = await runStatement(frame, node);
      if (jump) return jump;
    } catch (error) {
      throw fromStatement(error, node, frame.sql);
    }
  }
  return undefined;
}

async function runStatement(frame: Frame, node: syntax.Statement): Promise<Outcome> {
  if (node.kind === "service" && node.construct === "EXPORT DATA" && frame.run.session.onMadeUpRows) {
    notify(frame, node.range, "EXPORT DATA was left out, since made-up rows are not for anyone else to read.");
    return undefined;
  }
  switch (node.kind) {
    case "block":
      return pastLabel(await runBlock(frame, node), node);
    case "conditional":
      return runStatements(frame, await chooseBranch(frame, node));
    case "loop":
      return runLoop(frame, node);
    case "for":
      return runForEach(frame, node);
    case "break":
    case "continue":
    case "return":
      return node;
    case "raise":
      throw await raised(frame, node);
    case "assert":
      await assert(frame, node);
      break;
    case "transaction":
      await stepTransaction(frame.run, node);
      break;
    case "execute":
      await executeImmediate(frame, node, runFrame);
      break;
    case "call":
      await callProcedure(frame, node, runFrame);
      break;
    case "invalid":
      throw new Error("A script with a syntax error was run.");
    default:
      await perform(frame, node);
  }
  return undefined;
}

/** The same variables, but what is declared in it is not seen outside. */
const scoped = (frame: Frame): Frame => ({ ...frame, variables: new Map(frame.variables) });

async function holds(frame: Frame, condition: syntax.Expression): Promise<boolean> {
  return (await evaluate(frame, conditionOf(condition))).value === true;
}

async function runBlock(frame: Frame, { body, handler, range }: syntax.Block): Promise<Outcome> {
  try {
    return await runStatements(scoped(frame), body);
  } catch (error) {
    if (!handler || !(error instanceof ScriptError) || !error.canBeHandled) throw error;
    const missing = error.diagnostics.find(({ code }) => MISSING_OBJECTS.includes(code));
    if (missing) notify(frame, range, `An exception handler ran because of this: ${missing.message}`);
    return runStatements({ ...frame, caught: error }, handler);
  }
}

async function chooseBranch(frame: Frame, node: syntax.Conditional): Promise<readonly syntax.Statement[]> {
  if (node.operand) {
    const { value } = await evaluate(frame, branchChoice(node, node.operand));
    return node.branches[Number(value ?? -1)]?.body ?? node.else;
  }
  for (const { when, body } of node.branches) if (await holds(frame, when)) return body;
  return node.else;
}

/** The jump, unless it ends at this block or loop. */
function pastLabel(jump: Outcome, { kind, label }: syntax.Block | syntax.Loop | syntax.ForEach): Outcome {
  if (!jump || jump.kind === "return") return jump;
  const endsHere = jump.label ? fold(jump.label.name) === fold(label?.name ?? "") : kind !== "block";
  return endsHere ? undefined : jump;
}

const leaves = (jump: Outcome, loop: syntax.Loop | syntax.ForEach): boolean =>
  jump?.kind === "break" || pastLabel(jump, loop) !== undefined;

async function runLoop(frame: Frame, node: syntax.Loop): Promise<Outcome> {
  while (!node.while || (await holds(frame, node.while))) {
    const jump = await runStatements(frame, node.body);
    if (leaves(jump, node)) return pastLabel(jump, node);
    if (node.until && (await holds(frame, node.until))) break;
    // A loop that never asks the engine for anything could not be interrupted.
    if (!node.while && !node.until) await frame.run.session.run("SELECT 1");
  }
  return undefined;
}

async function runForEach(frame: Frame, node: syntax.ForEach): Promise<Outcome> {
  const { columns, rows } = await readRows(
    frame,
    await prepare(frame, (setting) => analyseQueryStatement(node.query, setting)),
  );
  const name = fold(node.variable.name);
  const inner = scoped(frame);
  for (const value of rows) {
    inner.variables.set(name, { name, type: structOf(columns), value });
    const jump = await runStatements(inner, node.body);
    if (leaves(jump, node)) return pastLabel(jump, node);
  }
  return undefined;
}

async function raised(frame: Frame, { message }: syntax.Raise): Promise<UserError> {
  if (!message) return frame.caught ?? failure("There is no error to raise again.");
  const { value } = await evaluate(frame, { node: message, type: STRING, subject: "The message" });
  return new UserError({
    code: "raised",
    message: typeof value === "string" ? value : "RAISE was given a NULL message.",
  });
}

async function assert(frame: Frame, { condition, description }: syntax.Assert): Promise<void> {
  if (await holds(frame, condition)) return;
  const text = frame.sql.text.slice(condition.range.start, condition.range.end);
  const problem = { code: "assert-failed", message: description ?? `Assertion failed: ${text}` } as const;
  if (!frame.run.session.onMadeUpRows) throw new UserError(problem);
  const hint = "It failed on made-up rows, so the script went on.";
  frame.run.warnings.push({ ...problem, severity: "warning", hint, place: placeInSql(frame.sql, condition.range) });
}

async function stepTransaction(run: Run, { step }: syntax.Transaction): Promise<void> {
  const { session } = run;
  if (step !== "begin") {
    if (!session.inTransaction) throw failure(`There is no transaction to ${step === "commit" ? step : "roll back"}.`);
    run.transactionStart = undefined;
    return session[step]();
  }
  if (session.inTransaction) throw failure("A transaction is open already, and they cannot be nested.");
  run.transactionStart = nowInMicros();
  return session.begin();
}

/** Runs a script, then ends what lasts only as long as one: its temporary tables, and a transaction left open. */
export async function execute(session: LocalSession, script: Sql, sink?: RowSink): Promise<ScriptResult> {
  try {
    return await runScript(session, script, sink);
  } finally {
    if (!session.changesInPlace) await session.rollback();
    // They go with the connection anyway, so a failure here must not hide the script's own.
    await session.dropTemporaryTables().catch(() => {});
  }
}
