import type { Step } from "../../explore/api.js";
import { ask } from "./client.js";
import type { Summarised } from "./column-head.js";

/** The server takes requests in turn, so a small batch lets a click's preview in soon. */
const BATCH = 2;

/** The summaries of the columns after some steps, fetched a few at a time as they are asked for. */
export class Summaries {
  private readonly asked = new Map<string, Promise<Summarised | undefined>>();
  private readonly waiting: { readonly name: string; readonly give: (summary?: Summarised) => void }[] = [];
  private readonly abandoned = new AbortController();

  constructor(
    private readonly id: string,
    private readonly steps: readonly Step[],
  ) {}

  of(name: string): Promise<Summarised | undefined> {
    const summary =
      this.asked.get(name) ??
      new Promise((give) => {
        if (this.waiting.push({ name, give }) === 1) queueMicrotask(() => void this.fetchWaiting());
      });
    this.asked.set(name, summary);
    return summary;
  }

  abandon(): void {
    this.abandoned.abort();
  }

  private async fetchWaiting(): Promise<void> {
    const { id, steps, waiting } = this;
    const { signal } = this.abandoned;
    while (waiting.length > 0) {
      const columns = waiting.slice(0, BATCH).map(({ name }) => name);
      const { answer, problem } = await ask("summarise", { id, steps, columns }, signal);
      for (const [index, { give }] of waiting.splice(0, columns.length).entries()) {
        give(signal.aborted ? undefined : problem ? { problem } : answer[index]);
      }
    }
  }
}
