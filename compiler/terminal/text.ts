import picocolors from "picocolors";
import { counted } from "../base/wording.js";

const NAMED_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Users' text on one line, with nothing in it that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(
    /\p{Cc}/gu,
    (control) => NAMED_ESCAPES[control] ?? `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

const UNITS = ["KiB", "MiB", "GiB", "TiB", "PiB"];
const BYTES_PER_KIB = 1024;

export function formatBytes(bytes: number): string {
  const power = UNITS.findLastIndex((_, index) => bytes >= BYTES_PER_KIB ** (index + 1)) + 1;
  return power === 0 ? counted(bytes, "byte") : `${(bytes / BYTES_PER_KIB ** power).toFixed(1)} ${UNITS[power - 1]}`;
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
