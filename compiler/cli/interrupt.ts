import { constants } from "node:os";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const SHELL_SIGNAL_BASE = 128;
/** npm passes on a signal that the terminal has sent to the whole group, so one Ctrl-C can arrive twice. */
const ECHO_MS = 500;

/** Lets `work` clean up after Ctrl-C, then ends the process. A second Ctrl-C ends it at once. */
export async function untilInterrupted<T>(work: (interrupted: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let received: NodeJS.Signals | undefined;
  let receivedAt = 0;
  const stop = (signal: NodeJS.Signals): void => {
    if (received) {
      if (signal !== "SIGHUP" && Date.now() - receivedAt > ECHO_MS) endAtOnce(signal);
      return;
    }
    [received, receivedAt] = [signal, Date.now()];
    // A terminal that has closed takes no output, which must not end the cleaning up.
    if (signal === "SIGHUP")
      for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error").on("error", () => {});
    controller.abort();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    if (received) {
      await new Promise((flushed) => process.stdout.write("", flushed));
      process.exit(SHELL_SIGNAL_BASE + constants.signals[received]);
    }
  }
}

/** Dies of the signal, as `process.exit` would first wait for a query that the engine is running. */
function endAtOnce(signal: NodeJS.Signals): void {
  process.removeAllListeners(signal).kill(process.pid, signal);
}
