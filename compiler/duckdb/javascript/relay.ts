// The thread that passes requests to the sandbox and its answers back, and starts another sandbox when one has ended.

import { fork, type ChildProcess } from "node:child_process";
import { join } from "node:path";
import { workerData, type MessagePort } from "node:worker_threads";
import { MEMORY_LIMIT_MIB, type Relayed } from "./messages.js";

const { port, signal } = workerData as { port: MessagePort; signal: Int32Array };

/** Signals that ask a process to end. V8 and the sandbox's own watch end it otherwise when its memory is full. */
const REQUESTS_TO_END = new Set(["SIGINT", "SIGTERM", "SIGHUP"]);

let sandbox: ChildProcess | undefined;
let isAsked = false;

/** Why the sandbox ended, until that has been told. */
let ending: Relayed | undefined;

function wake(): void {
  Atomics.store(signal, 0, 1);
  Atomics.notify(signal, 0);
}

function answer(relayed: Relayed): void {
  isAsked = false;
  port.postMessage(relayed);
  wake();
}

function start(): ChildProcess {
  const started = fork(join(__dirname, "sandbox.js"), {
    execArgv: [`--max-old-space-size=${MEMORY_LIMIT_MIB}`],
    env: { ...process.env, NODE_OPTIONS: "" },
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const end = (ended: string, isOutOfMemory: boolean): void => {
    if (sandbox !== started) return;
    sandbox = undefined;
    if (isAsked) answer({ ended, isOutOfMemory });
    else ending = { ended, isOutOfMemory };
  };
  started.on("message", (reply: Uint8Array) => answer({ reply }));
  started.on("error", ({ message }) => end(message, false));
  started.on("exit", (code, cause) =>
    end(`Its process ended with ${cause ?? code}.`, cause ? !REQUESTS_TO_END.has(cause) : code !== 1),
  );
  return started;
}

port.on("message", (request: Uint8Array) => {
  isAsked = true;
  if (ending) answer(ending);
  else (sandbox ??= start()).send(request);
  ending = undefined;
});
wake();
