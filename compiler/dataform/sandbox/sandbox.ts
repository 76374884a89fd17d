import { format } from "node:util";
import { constants, createContext, Script } from "node:vm";
import { UserError } from "../../base/diagnostic.js";

/** The longest that new steps are started under one timer. Starting a timer for each would take longer than they do. */
const SHARED_TIMER_MS = 250;
const MAX_CALLERS = 16;
const PRINTING_METHODS = ["log", "info", "warn", "error", "debug", "dir", "table", "trace"] as const;
const RUN_STEPS = "sqlxc: run steps";

/** In milliseconds. Using `performance` would make Node load nine modules. */
const now = (): number => process.uptime() * 1000;

/** A fresh JavaScript world for one compile. It keeps accidents in, not attackers. */
export class Sandbox {
  readonly globals: Record<string, unknown>;
  /** Makes objects and arrays that the project's `instanceof` knows. */
  readonly parseJson: (text: string) => unknown;

  readonly memory: MemoryGuard;

  private readonly errorClass: ErrorConstructor;

  constructor(root: string, log: (line: string) => void) {
    this.globals = createContext(constants.DONT_CONTEXTIFY, { microtaskMode: "afterEvaluate" });
    this.errorClass = this.globals.Error as ErrorConstructor;
    this.parseJson = (this.globals.JSON as JSON).parse;
    this.memory = new MemoryGuard(this.globals.Array as ArrayConstructor);
    const print = (...values: unknown[]): void => log(format(...values));
    for (const method of PRINTING_METHODS) (this.globals.console as Console)[method] = print;
    Object.assign(this.globals, {
      global: this.globals,
      Buffer,
      process: {
        env: {},
        argv: [],
        cwd: () => root,
        platform: process.platform,
        version: process.version,
        versions: { node: process.versions.node },
      },
    });
  }

  /** The calls now under way, innermost first. Asking V8 for them is much faster than printing a stack trace. */
  callers(): readonly NodeJS.CallSite[] {
    const { errorClass } = this;
    const { prepareStackTrace, stackTraceLimit } = errorClass;
    Object.assign(errorClass, { prepareStackTrace: (_: Error, calls: unknown) => calls, stackTraceLimit: MAX_CALLERS });
    const calls = new errorClass().stack as unknown as NodeJS.CallSite[];
    Object.assign(errorClass, { prepareStackTrace, stackTraceLimit });
    return calls;
  }

  run(script: Script): unknown {
    return script.runInContext(this.globals, { displayErrors: false });
  }

  /** Takes `step` for each item, and stops at one that needs more than `limitMs` or too much memory, which it returns. */
  forEachWithin<T>(limitMs: number, items: readonly T[], step: (item: T) => void): T | undefined {
    const runner = new Script(`globalThis["${RUN_STEPS}"]()`);
    let [current, next] = [0, 0];
    const hasMore = (): boolean => next < items.length && !this.memory.hasTripped;
    this.globals[RUN_STEPS] = (): void => {
      const lastStart = now() + SHARED_TIMER_MS;
      this.memory.restart();
      while (hasMore() && now() < lastStart) step(items[(current = next++)] as T);
    };
    try {
      while (hasMore()) runner.runInContext(this.globals, { timeout: Math.ceil(limitMs + SHARED_TIMER_MS) });
      return this.memory.hasTripped ? items[current] : undefined;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      return items[current];
    }
  }
}

const MAX_GROWTH_MIB = 512;
const PUSHES_BETWEEN_LOOKS = 16;
/** Reading the clock is much quicker than measuring the memory. */
const MS_BETWEEN_MEASURES = 10;

/**
 * Stops an endless loop that adds to a list, which would crash Node before its time is up.
 * Nothing outside can interrupt running code without a thread of its own, so the check rides on `push`.
 */
class MemoryGuard {
  hasTripped = false;
  private leastBytes = Infinity;
  private nextMeasure = 0;

  constructor(arrayClass: ArrayConstructor) {
    const { push } = arrayClass.prototype as { push: (this: unknown[], ...items: unknown[]) => number };
    const look = (): void => this.look();
    let pushes = 0;
    arrayClass.prototype.push = function (this: unknown[], ...items: unknown[]): number {
      if (++pushes % PUSHES_BETWEEN_LOOKS === 0) look();
      return push.apply(this, items);
    };
  }

  /** Growth counts from here on. */
  restart(): void {
    this.leastBytes = Infinity;
  }

  private look(): void {
    if (now() < this.nextMeasure) return;
    const { heapUsed, external } = process.memoryUsage();
    this.leastBytes = Math.min(this.leastBytes, heapUsed + external);
    if (heapUsed + external - this.leastBytes > MAX_GROWTH_MIB * 2 ** 20) {
      this.hasTripped = true;
      throw new UserError({
        code: "out-of-memory",
        message: `This JavaScript has taken more than ${MAX_GROWTH_MIB} MiB of memory.`,
        hint: "Look for an endless loop around it.",
      });
    }
    this.nextMeasure = now() + MS_BETWEEN_MEASURES;
  }
}
