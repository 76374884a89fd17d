// The user's JavaScript functions. They run in a process of their own (sandbox.ts), as V8 ends a whole process when its
// memory is full, and they get their rows in batches. DuckDB waits for a routine without letting our event loop turn, so
// a thread (relay.ts) talks to that process for us, and wakes us with its answer or with the news of its end.

import { deserialize, serialize } from "node:v8";
import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from "node:worker_threads";
import { UserError } from "../../base/diagnostic.js";
import { packagePath } from "../../base/package.js";
import { ValueError, type Value } from "../../base/values.js";
import {
  MEMORY_LIMIT_MIB,
  TIME_LIMIT_MS,
  type Definition,
  type Relayed,
  type Reply,
  type Request,
} from "./messages.js";

/** A process that lasts, such as the editor's, reuses the sandbox's numbers, so that old functions are let go. */
const MOST_FUNCTIONS = 256;

interface Relay {
  readonly port: MessagePort;
  /** The relay sets it to 1 once it has started, and again for each answer. */
  readonly signal: Int32Array;
}

let relay: Relay | undefined;

/** The functions that the sandbox knows, by their numbers. */
let known: Definition[] = [];
let functionsSent = 0;

function startRelay(): Relay {
  const { port1, port2 } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const options = { workerData: { port: port2, signal }, transferList: [port2], execArgv: [] };
  new Worker(packagePath("dist/duckdb/javascript/relay.js"), options).unref();
  if (Atomics.wait(signal, 0, 0, TIME_LIMIT_MS) === "timed-out") throw new Error("The JavaScript relay did not start.");
  return { port: port1, signal };
}

function ask(request: Request): Relayed {
  const { port, signal } = (relay ??= startRelay());
  Atomics.store(signal, 0, 0);
  port.postMessage(serialize(request));
  // The wake-up for the last answer can come late.
  while (Atomics.load(signal, 0) === 0) Atomics.wait(signal, 0, 0);
  return receiveMessageOnPort(port)?.message as Relayed;
}

/** The function's result for each row. It blocks until the sandbox has answered or ended. */
export function runInSandbox(definition: Definition, columns: Request["columns"]): Value[] {
  const isNew = !known.includes(definition);
  if (isNew) known[functionsSent++ % MOST_FUNCTIONS] = definition;
  const answer = ask({ number: known.indexOf(definition), definition: isNew ? definition : undefined, columns });
  if ("reply" in answer) {
    const reply = deserialize(answer.reply) as Reply;
    if ("failure" in reply) throw new ValueError(reply.failure);
    return reply.values;
  }
  known = [];
  if (!answer.isOutOfMemory) {
    throw new UserError({ code: "query-failed", message: `A JavaScript function was stopped: ${answer.ended}` });
  }
  throw new UserError({
    code: "out-of-memory",
    message: `A JavaScript function needs more than the ${MEMORY_LIMIT_MIB} MiB of memory that it may use.`,
    hint: "Look for a loop that never ends, or for values that it keeps from one row to the next.",
  });
}
