// Every text of a project that can name a column, as a script that the analyser can read. A config key is wrapped in a
// query of the table that it is about, so that `uniqueKey` or a chart is followed just as SQL is. A new config key that
// names columns needs one line in `configTexts`.

import { joinSql, type Sql } from "../../base/sql.js";
import { quoteName, quoteTable, type TableName } from "../../base/table-name.js";
import type { Compilation } from "../../dataform/compile.js";
import { bodyOf, hasQuery } from "../../lower/build-plan.js";
import { DESTINATION, SOURCE } from "../../lower/incremental.js";
import { possiblePlans } from "../../lower/index.js";
import { fromConfig, scriptOf } from "../../lower/script.js";
import { fieldsOf, type Action, type Body } from "../../model/action.js";

export interface Fragment {
  /** The same for the same fragment in another compile, in which names may differ. */
  readonly key: string;
  readonly action: Action;
  readonly sql: Sql;
  /**
   * A `build` script makes tables. A `rows` script spells out rows of the table that it makes, for a unit test.
   * The others are config keys, of which `field` declares a column and `note` describes one.
   */
  readonly role: "build" | "rows" | "config" | "field" | "note";
  /** The table whose columns the script must give. */
  readonly makes?: TableName;
}

type Part = Omit<Fragment, "key" | "action">;

/** Those of all actions, by key. `pathOf` gives the path that a file had in the compile to compare with. */
export function fragmentsOf({ defined }: Compilation, pathOf = (path: string): string => path): Map<string, Fragment> {
  const fragments = new Map<string, Fragment>();
  const counts = new Map<string, number>();
  const next = (kind: string): string => `${kind} ${counts.set(kind, (counts.get(kind) ?? 0) + 1).get(kind)}`;
  for (const action of defined) {
    const owner = next(`${pathOf(action.place.file)} ${action.kind}`);
    for (const part of [...scriptsOf(action), ...configTexts(action)]) {
      const key = next(`${owner} ${part.role}`);
      fragments.set(key, { ...part, key, action });
    }
  }
  return fragments;
}

function scriptsOf(action: Action): Part[] {
  const create = (table: TableName, query: Sql): Sql =>
    joinSql([fromConfig(action, `CREATE OR REPLACE TABLE ${quoteTable(table)} AS\n`), query]);
  const build = ({ preOperations, query, postOperations }: Body): Part => ({
    role: "build",
    makes: action.target,
    sql: scriptOf([...preOperations, create(action.target, query), ...postOperations]),
  });
  const rows = (makes: TableName | undefined, query: Sql): Part[] =>
    makes ? [{ role: "rows", makes, sql: create(makes, query) }] : [];
  if ("body" in action)
    return possiblePlans(action)
      .filter(hasQuery)
      .map((plan) => build(bodyOf(plan)));
  switch (action.kind) {
    case "operations":
      return [{ role: "build", makes: action.hasOutput ? action.target : undefined, sql: scriptOf(action.queries) }];
    case "assertion":
      return [{ role: "build", sql: action.query }];
    case "test":
      return [
        ...(action.subject?.inputsByTable ?? []).flatMap(({ table, query }) => rows(table, query)),
        ...rows(action.tested, action.expected),
      ];
    case "notebook":
    case "dataPreparation":
    case "load":
    case "source":
    case "declaration":
      return [];
  }
}

function configTexts(action: Action): Part[] {
  const about = (table: TableName, text: Sql | string | undefined, role: Part["role"] = "config"): Part[] => {
    if (!text) return [];
    const [inner, outer] = [`${quoteTable(table)} AS ${DESTINATION}`, `${quoteTable(table)} AS ${SOURCE}`];
    return [{ role, sql: joinSql([fromConfig(action, "SELECT (SELECT ("), text, `\n) FROM ${inner}) FROM ${outer}`]) }];
  };
  const own = (texts: readonly (string | undefined)[] = []): Part[] =>
    texts.flatMap((text) => about(action.target, text));
  const columns = (names: readonly string[], role?: Part["role"]): Part[] =>
    names.flatMap((name) => about(action.target, quoteName(name), role));
  // A rule that takes rows away from its own query is part of that query already.
  const rules = (action.rules ?? []).filter(
    (rule) => rule.input ?? !((rule.setAside || rule.duplicates) && "body" in action),
  );
  const inputs = (action.kind === "table" && action.partitioning?.inputs) || [];
  return [
    ...columns(
      action.columns.map(({ path: [name = ""] }) => name),
      "note",
    ),
    ...columns(
      fieldsOf(action).map(({ name }) => name),
      "field",
    ),
    ...columns(
      (action.charts ?? []).flatMap(({ values, by, orderBy }) => [
        ...values.map(({ column }) => column),
        ...by,
        ...orderBy,
      ]),
    ),
    ...("storage" in action ? own([action.storage.partitionBy, ...(action.storage.clusterBy ?? [])]) : []),
    ...(action.kind === "snapshot" ? own([action.updatedAt]) : []),
    ...(action.kind === "snapshot" && action.checkColumns !== "all" ? own(action.checkColumns) : []),
    ...(action.kind === "incremental"
      ? own([action.updatePartitionFilter, action.deleteMissingWhere, ...action.incrementalPredicates])
      : []),
    ...("uniqueKey" in action
      ? columns(action.uniqueKey.map((key) => key.replaceAll("`", "").split(".")[0] ?? ""))
      : []),
    ...rules.flatMap(({ input = action.target, when }) => about(input, when)),
    ...inputs.flatMap(({ table, column }) => about(table, column)),
  ];
}
