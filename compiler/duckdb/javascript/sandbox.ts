// The process in which the user's JavaScript functions run. Each has a context of its own, with JavaScript's built-in
// objects and nothing of Node's. The process ends when its parent does, or when its memory is full.

import { deserialize, serialize } from "node:v8";
import { createContext, runInContext, Script, type Context } from "node:vm";
import { Worker } from "node:worker_threads";
import { ValueError, type Value } from "../../base/values.js";
import { MEMORY_LIMIT_MIB, TIME_LIMIT_MS, type Definition, type Reply, type Request } from "./messages.js";
import { fromJavaScript, toJavaScript, type Realm } from "./values.js";

/** A time limit costs as much as a hundred calls, so all the rows that start within this time share one. */
const SHARED_LIMIT_MS = 1000;

const WATCH_MEMORY = `setInterval(() => {
  if (process.memoryUsage.rss() > ${2 * MEMORY_LIMIT_MIB * 2 ** 20}) process.kill(process.pid, "SIGKILL");
}, 100)`;

const timer = { context: createContext({}), script: new Script("work()") };

/** Running any script in a context also runs the callbacks of its promises. */
const SETTLE = new Script("");

type Callable = (...args: unknown[]) => unknown;
type RowFunction = (columns: Request["columns"], row: number) => Value;

const failure = (cause: unknown): ValueError => new ValueError(`A JavaScript function failed: ${String(cause)}`);

/** False if the time ran out. */
function withinTimeLimit(work: () => void): boolean {
  timer.context.work = work;
  try {
    timer.script.runInContext(timer.context, { timeout: TIME_LIMIT_MS + SHARED_LIMIT_MS });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return false;
    throw error;
  }
}

/** The function or, if it can't be made, one that throws the reason. */
function compile({ parameters, body, libraryCode }: Definition, context: Context): Callable {
  let stage = "Its library could not be loaded. ";
  try {
    for (const code of libraryCode) runInContext(code, context, { timeout: TIME_LIMIT_MS });
    stage = "";
    return runInContext(`new Function(...${JSON.stringify([...parameters, body])})`, context) as Callable;
  } catch (error) {
    return () => {
      throw stage + String(error);
    };
  }
}

/** Gives an object that gets the promise's outcome. Its callbacks must be the context's own to run with its others. */
const OBSERVE = `(promise) => {
  const outcome = { error: "Its promise never settled." };
  promise.then((value) => { outcome.value = value; }, (error) => { outcome.error = error; });
  return outcome;
}`;

function define(definition: Definition): RowFunction {
  const context = createContext(Object.create(null) as object, { microtaskMode: "afterEvaluate" });
  const realm = runInContext("({ Array, Object, Date, JSON, Promise })", context) as Realm;
  const observe = runInContext(OBSERVE, context) as (promise: unknown) => { value?: unknown; error: unknown };
  const call = compile(definition, context);
  const types = definition.argumentTypes.slice(0, definition.parameters.length);
  function settled(promise: unknown): unknown {
    const outcome = observe(promise);
    SETTLE.runInContext(context);
    if ("value" in outcome) return outcome.value;
    throw outcome.error;
  }
  return (columns, row) => {
    try {
      const value = call(...types.map((type, index) => toJavaScript(columns[index]?.[row] ?? null, type, realm)));
      return fromJavaScript(value instanceof realm.Promise ? settled(value) : value, definition.resultType);
    } catch (error) {
      if (definition.safe) return null;
      throw error instanceof ValueError ? error : failure(error);
    }
  };
}

const functions = new Map<number, { readonly run: RowFunction; readonly safe: boolean }>();

function valuesOf({ number, definition, columns }: Request): Value[] {
  if (definition) functions.set(number, { run: define(definition), safe: definition.safe });
  const defined = functions.get(number);
  if (!defined) throw new Error("The function was never sent.");
  const rowCount = columns[0]?.length ?? 0;
  const values: Value[] = [];
  while (values.length < rowCount) {
    const lastStart = Date.now() + SHARED_LIMIT_MS;
    const isInTime = withinTimeLimit(() => {
      do values.push(defined.run(columns, values.length));
      while (values.length < rowCount && Date.now() < lastStart);
    });
    if (isInTime) continue;
    if (!defined.safe) throw failure(`It ran for more than ${TIME_LIMIT_MS / 1000} seconds on one row.`);
    values.push(null);
  }
  return values;
}

function replyTo(request: Request): Reply {
  try {
    return { values: valuesOf(request) };
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return { failure: error.message };
  }
}

new Worker(WATCH_MEMORY, { eval: true }).unref();
// A promise that a function leaves behind is no reason to end.
process.on("unhandledRejection", () => {});
process.on("message", (request: Uint8Array) => process.send?.(serialize(replyTo(deserialize(request) as Request))));
