// A materialized view is kept up to date from its tables' new rows alone, so its query may use only a part of SQL. With
// `allow_non_incremental_definition` it is computed anew instead, and may use most of the rest.
import { shortName } from "../../base/table-name.js";
import type { Scope } from "../analysis/scope.js";
import { zip } from "../analysis/type-rules.js";
import { dotted } from "../analysis/user-functions.js";
import { FUNCTIONS } from "../functions/index.js";
import type { Context } from "../statements/context.js";
import { partsOf } from "../statements/names.js";
import { wordSet } from "../syntax/lexer.js";
import { nodesIn } from "../syntax/table-mentions.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Aggregate, Relation } from "../typed/relation.js";
import { descendantsOf, type Children } from "../typed/rewrite.js";
import { optionValue } from "./options.js";

type AnyNode = ReturnType<typeof nodesIn>[number];
type Obstacle = readonly [construct: string, at: syntax.Node];

const INCREMENTAL_AGGREGATES =
  wordSet(`ANY_VALUE APPROX_COUNT_DISTINCT ARRAY_AGG AVG BIT_AND BIT_OR BIT_XOR COUNT COUNTIF
  HLL_COUNT.INIT LOGICAL_AND LOGICAL_OR MAX MAX_BY MIN MIN_BY SUM`);
const NOT_OF_STRUCTS = wordSet("ANY_VALUE ARRAY_AGG MAX_BY MIN_BY");

const INSTEAD =
  "Do that in a view that reads this one, or set the options allow_non_incremental_definition and max_staleness.";

// A pipe's CALL and a script's have the same kind as a function's call.
const isFunctionCall = (node: AnyNode): node is syntax.Call => node.kind === "call" && "safe" in node;

/** What the node is, if an incremental view can't hold it. */
function constructOf(node: AnyNode, scope: Scope): string | undefined {
  if (isFunctionCall(node)) {
    if (node.over) return "a window function";
    return scope.analysis.catalog.function?.(partsOf(node.name)) && "a function of your own";
  }
  if (node.kind === "query") {
    const { limit, orderBy, body } = node;
    if (limit || orderBy.length > 0) return limit ? "LIMIT" : "ORDER BY";
    return body.kind === "set" && body.operator.distinct
      ? `${body.operator.operator.toUpperCase()} DISTINCT`
      : undefined;
  }
  if (node.kind === "join" && "steps" in node) {
    const outer = node.steps.find(({ form }) => form === "right" || form === "full");
    if (outer) return `a ${outer.form.toUpperCase()} JOIN`;
    const items = [node.first, ...node.steps.map(({ right }) => right)];
    const tables = items.flatMap((item) => (item.kind === "table" ? dotted(item.path) : []));
    return new Set(tables).size < tables.length ? "a join of a table to itself" : undefined;
  }
  if (node.kind === "sample") return "TABLESAMPLE";
  return "form" in node && node.form === "array" ? "an ARRAY subquery" : undefined;
}

function aggregateObstacles({ aggregates }: Aggregate): Obstacle[] {
  return aggregates.flatMap(({ value }): Obstacle[] => {
    const { name, distinct, args } = value;
    if (!INCREMENTAL_AGGREGATES.has(name)) return [[name, value]];
    if (distinct && name === "COUNT") return [["COUNT with DISTINCT", value]];
    return NOT_OF_STRUCTS.has(name) && args[0]?.type.kind === "STRUCT" ? [[`${name} of a STRUCT`, value]] : [];
  });
}

/** An aggregate's value may only be passed on to the result. */
function usesOfAggregates({ relations, expressions }: Children, scope: Scope): Obstacle[] {
  const aggregated = new Set(
    relations.flatMap((rows) => (rows.kind === "aggregate" ? rows.aggregates.map(({ column }) => column) : [])),
  );
  const copies = relations.flatMap((rows) =>
    rows.kind === "project" ? rows.computed.filter(({ value }) => value.kind === "column") : [],
  );
  for (let known = -1; known < aggregated.size;) {
    known = aggregated.size;
    for (const { column, value } of copies)
      if (value.kind === "column" && aggregated.has(value.column)) aggregated.add(column);
    for (const scan of relations) {
      const source = scan.kind === "named" ? scope.analysis.namedQueries.get(scan.id) : undefined;
      for (const [own, original] of zip(scan.columns, source?.columns ?? []))
        if (aggregated.has(original)) aggregated.add(own);
    }
  }
  const passedOn = new Set(copies.map(({ value }) => value));
  return expressions
    .filter((value) => value.kind === "column" && aggregated.has(value.column) && !passedOn.has(value))
    .map((value) => ["a value or a condition that is computed from an aggregate", value]);
}

function incrementalObstacles(nodes: readonly AnyNode[], rows: Relation, scope: Scope): Obstacle[] {
  const written = nodes.flatMap((node): Obstacle[] => {
    const construct = constructOf(node, scope);
    return construct ? [[construct, node]] : [];
  });
  if (written.length > 0) return written;
  const parts = descendantsOf({ relations: [rows] });
  const [, secondGrouping] = nodes.filter((node) => "groupBy" in node && node.groupBy);
  return [
    ...parts.relations.flatMap((relation) => (relation.kind === "aggregate" ? aggregateObstacles(relation) : [])),
    ...(secondGrouping ? [["a second GROUP BY", secondGrouping] as const] : usesOfAggregates(parts, scope)),
  ];
}

/** Only where DDL has said what the tables are. */
function checkBaseTables(node: syntax.CreateView, { scope, catalog }: Context): void {
  const tables = [...scope.analysis.tables.values()].map((table) => ({ table, shape: catalog.objects.shape?.(table) }));
  const nested = tables.find(({ shape }) => shape?.details?.materialized);
  if (nested) {
    const message = `A materialized view can't read another, and ${shortName(nested.table)} is one.`;
    scope.reject(message, node.name, "Read its tables instead, or make one of the two a view.");
  }
  if (node.partitionBy && tables.length > 0 && tables.every(({ shape }) => shape && !shape.details?.partition)) {
    const hint = "Partition that table by the same column, or leave the view unpartitioned.";
    scope.reject("A materialized view can be partitioned only if a table that it reads is.", node.partitionBy, hint);
  }
}

/** The function that a node calls, if any. The clock's functions need no brackets. */
function calledBy(node: AnyNode): string {
  if (isFunctionCall(node)) return dotted(node.name).toUpperCase();
  return node.kind === "name" && /^CURRENT_/i.test(dotted(node)) ? dotted(node).toUpperCase() : "";
}

export function checkMaterializedView(node: syntax.CreateView, rows: Relation, context: Context): void {
  const { scope } = context;
  const nodes = nodesIn(node.query);
  checkBaseTables(node, context);
  for (const part of nodes) {
    if (part.kind === "table" && dotted(part.path).endsWith("*")) {
      scope.reject("A materialized view can't read a wildcard table.", part, "Make it a view or a table.");
    } else if (FUNCTIONS.get(calledBy(part))?.varies) {
      const message = `BigQuery does not allow ${calledBy(part)} in a materialized view, as its result varies.`;
      scope.reject(message, part, "Use it in a view that reads this one.");
    }
  }
  const flag = optionValue(node.options, "allow_non_incremental_definition");
  if (!flag || (flag.kind === "literal" && !flag.value)) {
    for (const [construct, at] of incrementalObstacles(nodes, rows, scope)) {
      scope.reject(`BigQuery does not allow ${construct} in a materialized view.`, at, INSTEAD);
    }
  } else if (!optionValue(node.options, "max_staleness")) {
    const hint = 'Add max_staleness = INTERVAL "4" HOUR, or another time from 30 minutes to 3 days.';
    scope.reject("A materialized view that is not incremental needs the option max_staleness.", flag, hint);
  }
}
