// Every command that a message suggests is written here. People paste such commands, so each must act on the same tables
// as the command that printed it: without its `--env dev`, it might act on production. The command line hands over the
// flags that choose those tables, once, before any work starts. A lint rule refuses a command that is written out elsewhere.

/** A flag, and its value unless it is a switch. */
export type Flag = readonly [name: string, value?: string];

let carried: readonly Flag[] = [];

export function carryFlags(flags: readonly Flag[]): void {
  carried = flags;
}

/** `suggest("rollback", "orders")` gives `sqlxc rollback orders --env prod`. */
export function suggest(command: string, ...words: readonly string[]): string {
  const flags = carried.filter(([name]) => !words.includes(name)).flat();
  return ["sqlxc", command, ...words, ...flags].flatMap((word) => (word === undefined ? [] : forShell(word))).join(" ");
}

export function suggestFullRefresh(table: { readonly name: string }): string {
  return suggest("run", "--actions", table.name, "--full-refresh");
}

/** Double quotes are preferred, as Windows knows no others. */
function forShell(word: string): string {
  if (/^[\p{L}\p{N}_@+=:,./-]+$/u.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}
