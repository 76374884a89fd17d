import { distance } from "fastest-levenshtein";

/** A whole number with commas. `toLocaleString` would cost a quick run 12 ms, to load its locale data. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** "1 row", "1,024 rows". */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatDuration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 1) return `${Math.round(milliseconds)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

/** "a, b and 12 more". */
export function listSome(names: readonly string[], most: number): string {
  const more = names.length > most ? ` and ${grouped(names.length - most)} more` : "";
  return names.slice(0, most).join(", ") + more;
}

/** The candidate that `typed` is most likely a slip for, if any is close enough to suggest. */
export function nearestName(typed: string, candidates: Iterable<string>): string | undefined {
  const wanted = typed.toLowerCase();
  let nearest: string | undefined;
  let fewestEdits = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) >= fewestEdits) continue;
    const edits = distance(wanted, candidate.toLowerCase());
    if (edits < fewestEdits && edits < typed.length) [nearest, fewestEdits] = [candidate, edits];
  }
  return nearest;
}
