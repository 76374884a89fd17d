import picocolors from "picocolors";

/** Left to itself, picocolors would also colour logs in CI and pipes on Windows. */
export function takesColour(stream: NodeJS.WriteStream): boolean {
  return Boolean(process.env.FORCE_COLOR ?? stream.isTTY) && picocolors.isColorSupported;
}

/** For standard output. */
export const colours = picocolors.createColors(takesColour(process.stdout));
