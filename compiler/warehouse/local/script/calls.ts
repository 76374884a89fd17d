import { UserError } from "../../../base/diagnostic.js";
import type { Sql } from "../../../base/sql.js";
import { STRING } from "../../../base/types.js";
import { fold } from "../../../googlesql/analysis/names.js";
import { zip } from "../../../googlesql/analysis/type-rules.js";
import type { Procedure } from "../../../googlesql/statements/definitions.js";
import { displayName, partsOf, tableNameOf } from "../../../googlesql/statements/names.js";
import { completePath } from "../../../googlesql/statements/script-catalog.js";
import type * as syntax from "../../../googlesql/syntax/tree/index.js";
import { failure } from "./errors.js";
import { setVariable } from "./perform.js";
import { evaluate, NO_ROWS, notify, sqlRunAt, type Cell, type Frame } from "./run.js";

/** Runs the SQL of a frame to its end. */
type RunFrame = (frame: Frame) => Promise<void>;

/** BigQuery's own limit. */
const DEEPEST_CALL = 50;

function innerFrame({ run, depth, caught, keepsRows }: Frame, sql: Sql, cells: readonly Cell[]): Frame {
  if (depth >= DEEPEST_CALL) throw failure(`Calls are nested more than ${DEEPEST_CALL} deep.`);
  const variables = new Map(cells.map((cell) => [cell.name, cell]));
  return { run, sql, depth: depth + 1, caught, keepsRows, variables };
}

function outputVariable(frame: Frame, { value }: syntax.Argument, parameter: string): syntax.Identifier {
  const [variable] = value.kind === "name" && value.parts.length === 1 ? value.parts : [];
  if (variable && frame.variables.has(fold(variable.name))) return variable;
  throw failure(`The argument for ${parameter} must be a variable, as the procedure sets it.`);
}

function findProcedure({ run }: Frame, node: syntax.CallProcedure): Procedure {
  const name = tableNameOf(completePath(partsOf(node.name), run.nameDefaults));
  const procedure = run.session.findObject<Procedure>("procedure", name);
  if (!procedure) {
    const message = `The procedure ${displayName(name)} was not found.`;
    const hint = "The local engine knows only the procedures that have been created on it.";
    throw new UserError({ code: "unknown-procedure", message, hint });
  }
  if (node.args.length !== procedure.parameters.length || node.args.some((argument) => argument.name)) {
    const expected = procedure.parameters.map((parameter) => parameter.name).join(", ");
    throw failure(`The procedure ${displayName(name)} takes the arguments (${expected}), in that order.`);
  }
  return procedure;
}

export async function callProcedure(frame: Frame, node: syntax.CallProcedure, runFrame: RunFrame): Promise<void> {
  const written = partsOf(node.name).join(".").toUpperCase();
  if (written.startsWith("BQ.REFRESH_")) {
    return notify(frame, node.range, `${written} was not applied, as nothing is cached on the local engine.`);
  }
  const { parameters, body } = findProcedure(frame, node);
  const passed: { cell: Cell; output?: syntax.Identifier }[] = [];
  for (const [{ name, type, mode }, argument] of zip(parameters, node.args)) {
    const output = mode === "IN" ? undefined : outputVariable(frame, argument, name);
    const wanted = { node: argument.value, type, subject: `The argument ${name}` };
    const value = mode === "OUT" ? null : (await evaluate(frame, wanted)).value;
    passed.push({ cell: { name: fold(name), type, value }, output });
  }
  const sql = frame.run.procedureBodies.get(body) ?? sqlRunAt(body, frame, node.range);
  await runFrame(
    innerFrame(
      frame,
      sql,
      passed.map(({ cell }) => cell),
    ),
  );
  for (const { cell, output } of passed) if (output) await setVariable(frame, output, cell);
}

async function storeResult(frame: Frame, into: readonly syntax.Identifier[]): Promise<void> {
  const { columns, rows } = frame.run.result;
  if (columns.length !== into.length) {
    throw failure(`INTO names ${into.length} variables, but the statement gives ${columns.length} columns.`);
  }
  if (rows.length > 1) throw failure("The statement gives more than one row, so INTO cannot store its result.");
  for (const [index, [target, { type }]] of zip(into, columns).entries()) {
    await setVariable(frame, target, { type, value: rows[0]?.[index] ?? null });
  }
}

/** The SQL sees its parameters, but none of the script's variables. */
export async function executeImmediate(frame: Frame, node: syntax.ExecuteImmediate, runFrame: RunFrame): Promise<void> {
  const { value: text } = await evaluate(frame, { node: node.sql, type: STRING, subject: "The SQL" });
  if (typeof text !== "string") throw failure("The SQL of EXECUTE IMMEDIATE is NULL.");
  const parameters: Cell[] = [];
  for (const [index, { value, alias }] of node.using.entries()) {
    const name = alias ? `@${fold(alias.name)}` : `@?${index + 1}`;
    parameters.push({ ...(await evaluate(frame, { node: value })), name });
  }
  frame.run.result = NO_ROWS;
  const keepsRows = frame.keepsRows || node.into.length > 0;
  await runFrame(innerFrame({ ...frame, keepsRows }, sqlRunAt(text, frame, node.range), parameters));
  if (node.into.length > 0) await storeResult(frame, node.into);
}
