import type { Diagnostic } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import { formatDuration } from "../../base/wording.js";
import type { Action } from "../../model/action.js";
import { actionsOf, type RunPlan } from "../../run/plan.js";
import type { ActionResult, RunListener } from "../../run/result.js";
import { colours, printable } from "../../terminal/text.js";
import {
  diagnosticLines,
  formatCollapsed,
  formatEnvironment,
  formatNeeds,
  isCollapsed,
  nameOf,
  resultFormatter,
  sqlLines,
} from "./text.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const ERASE_LINE = "\r\x1b[2K";

/** Prints each result as it comes. On a terminal, a last line also shows what is running. */
export class Progress implements RunListener {
  private readonly format: (result: ActionResult) => string[];
  private readonly total: number;
  private readonly running = new Set<Action>();
  private readonly shown = new Set<Diagnostic>();
  private readonly collapsed: ActionResult[] = [];
  private readonly scripts = new Map<Action, string>();
  private readonly startedAt = Date.now();
  private readonly timer?: NodeJS.Timeout;
  private done = 0;

  constructor(
    plan: RunPlan,
    private readonly output: NodeJS.WriteStream,
    private readonly verbose = false,
  ) {
    this.format = resultFormatter(plan);
    this.total = plan.steps.flatMap(actionsOf).length;
    if (output.isTTY && process.env.TERM !== "dumb") this.timer = setInterval(() => this.print([]), FRAME_MS);
    const preface = [...formatEnvironment(plan), ...formatNeeds(plan)];
    if (preface.length > 0) this.print([...preface, ""]);
  }

  started(action: Action): void {
    this.running.add(action);
  }

  waiting(message: string): void {
    this.print([printable(message)]);
  }

  warned(_action: Action, warnings: readonly Diagnostic[]): void {
    for (const warning of warnings) this.shown.add(warning);
    this.print(diagnosticLines(warnings));
  }

  /** The SQL is printed below its action's result, as actions run side by side. */
  readonly onSql = (action: Action, { text }: Sql): void => {
    this.scripts.set(action, `${this.scripts.get(action) ?? ""}${text.trim()}\n`);
  };

  finished(results: readonly ActionResult[]): void {
    for (const { action } of results) this.running.delete(action);
    this.done += results.length;
    const unseen = ({ diagnostics }: ActionResult): Diagnostic[] => diagnostics.filter((one) => !this.shown.has(one));
    const isListed = (result: ActionResult): boolean => this.verbose || !isCollapsed(result);
    this.collapsed.push(...results.filter((result) => !isListed(result)));
    this.print(
      results
        .filter(isListed)
        .flatMap((result) => [
          ...this.format({ ...result, diagnostics: unseen(result) }),
          ...sqlLines(this.scripts.get(result.action)),
        ]),
    );
  }

  end(): void {
    this.print(formatCollapsed(this.collapsed));
    clearInterval(this.timer);
    if (this.timer) this.output.write(ERASE_LINE);
  }

  private print(lines: readonly string[]): void {
    const text = lines.map((line) => `${line}\n`).join("");
    this.output.write(this.timer ? ERASE_LINE + text + this.statusLine() : text);
  }

  private statusLine(): string {
    const elapsed = Date.now() - this.startedAt;
    const spinner = SPINNER.charAt(Math.floor(elapsed / FRAME_MS) % SPINNER.length);
    const line = `${spinner} ${this.done}/${this.total} ${formatDuration(elapsed)}  ${[...this.running].map(nameOf).join(", ")}`;
    // A line that wrapped could not be erased.
    return colours.cyan(line.slice(0, this.output.columns - 1));
  }
}
