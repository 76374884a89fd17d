import { UserError } from "../../base/diagnostic.js";

const MAX_GROWTH_MIB = 512;
const PUSHES_BETWEEN_LOOKS = 16;
/** Reading the clock is much quicker than measuring the memory. */
const MS_BETWEEN_MEASURES = 10;

/**
 * Stops an endless loop that adds to a list, which would crash Node before its time is up.
 * Nothing outside can interrupt running code without a thread of its own, so the check rides on `push`.
 */
export class MemoryGuard {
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
    if (performance.now() < this.nextMeasure) return;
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
    this.nextMeasure = performance.now() + MS_BETWEEN_MEASURES;
  }
}
