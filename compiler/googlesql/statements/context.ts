import type { TableName } from "../../base/table-name.js";
import type { Scope } from "../analysis/scope.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Options } from "./definitions.js";
import { isTemporary, partsOf, tableNameOf } from "./names.js";
import type { ScriptCatalog } from "./script-catalog.js";

/** What the analysis of one statement works with. */
export interface Context {
  readonly scope: Scope;
  readonly catalog: ScriptCatalog;
}

export function textOf({ range }: syntax.Node, scope: Scope): string {
  return scope.analysis.sql.text.slice(range.start, range.end);
}

export function stringOption(options: readonly syntax.Option[], wanted: string): string | undefined {
  const value = options.findLast(({ name }) => name.name.toLowerCase() === wanted)?.value;
  return value?.kind === "literal" && value.type === "STRING" ? value.value : undefined;
}

/** Options are recorded as written. Those that would change a query's answer are refused. */
export function readOptions(options: readonly syntax.Option[], scope: Scope): Options {
  const entries = options.map((option): [string, string] => {
    const [name, text] = [option.name.name.toLowerCase(), textOf(option.value, scope)];
    const changesAnswers =
      (name.endsWith("rounding_mode") && /even/i.test(text)) || (name === "is_case_insensitive" && /true/i.test(text));
    if (changesAnswers) scope.refuse(`The option ${name} = ${text}`, option);
    return [name, text];
  });
  return Object.fromEntries(entries);
}

/** The name of a table, view or routine that is being created. */
export function newName({ name: path, temporary }: syntax.Creation, { scope, catalog }: Context): TableName {
  const parts = partsOf(path);
  const name = tableNameOf(temporary ? parts : catalog.complete(parts));
  if (temporary && !isTemporary(name)) {
    scope.error("invalid-query", "A temporary name cannot have a dataset.", path);
  } else if (!temporary && isTemporary(name)) {
    const hint = `Write dataset.${name.name}. A table or function that only this script needs can be TEMP instead.`;
    scope.error("invalid-query", `${name.name} must be qualified with a dataset.`, path, hint);
  }
  return name;
}

export function datasetName(path: syntax.Path, { catalog }: Context): TableName {
  return tableNameOf(catalog.complete([...partsOf(path), ""]));
}
