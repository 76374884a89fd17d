import picocolors from "picocolors";

const NAMED_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Users' text on one line, with nothing in it that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(
    /\p{Cc}/gu,
    (control) => NAMED_ESCAPES[control] ?? `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

export function formatDuration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 1) return `${Math.round(milliseconds)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

/** `2024-12-13 05:30:00`, in UTC. */
export function formatMoment(millisecondsSince1970: number): string {
  return new Date(millisecondsSince1970).toISOString().slice(0, "2024-12-13T05:30:00".length).replace("T", " ");
}

/** Left to itself, picocolors would also colour logs in CI and pipes on Windows. */
export function takesColour(stream: NodeJS.WriteStream): boolean {
  return Boolean(process.env.FORCE_COLOR ?? stream.isTTY) && picocolors.isColorSupported;
}

/** For standard output. */
export const colours = picocolors.createColors(takesColour(process.stdout));
