// Parts of a query that don't see what their author meant them to: a CTE that nothing reads, and a window in a job.

import { sqlFromText, type Edit } from "../../base/sql.js";
import { fold } from "../../googlesql/analysis/names.js";
import { parseExpression, tokenize } from "../../googlesql/syntax/index.js";
import { withClausesOf } from "../../googlesql/syntax/nodes.js";
import { tableMentions } from "../../googlesql/syntax/table-mentions.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import type { Partitioning } from "../../model/action.js";
import { lastName, namesIn, type Finding, type Subject } from "./finding.js";

export function unusedCtes(subject: Subject): Finding[] {
  const clauses = withClausesOf(subject.nodes);
  if (clauses.length === 0) return [];
  const reads = subject.nodes
    .filter((node) => node.kind === "table" || node.kind === "object")
    .flatMap((node) => tableMentions(node))
    .map(({ path }) => ({ name: fold(path.parts[0]?.name ?? ""), at: path.range.start }));
  return clauses.flatMap((clause) =>
    clause.queries.flatMap((entry): Finding[] => {
      const { name, range } = entry.name;
      const isOutside = (at: number): boolean => at >= entry.range.end || (clause.recursive && at < entry.range.start);
      if (reads.some((read) => read.name === fold(name) && isOutside(read.at)) || isInPlaceholder(name, subject))
        return [];
      const fix = { title: `Remove ${name}`, edits: [removal(entry, clause, subject)] };
      const hint = "Remove it, or read it where you meant to.";
      return [{ code: "unused-cte", message: `Nothing reads the CTE ${name}.`, hint, range, fix }];
    }),
  );
}

/** A `${}` that names a CTE may read it in a later run, or with other vars. */
function isInPlaceholder(name: string, { sql }: Subject): boolean {
  return sql.origins.some((origin) => {
    if (!("file" in origin) || origin.verbatim) return false;
    const written = origin.file.text.slice(origin.range.start, origin.range.end);
    return !/^(\$\{)?\s*ref\([^()]*\)\s*\}?$/.test(written) && fold(written).split(/\W+/).includes(fold(name));
  });
}

/** With its comma; the only entry takes the word WITH along. */
function removal(entry: syntax.NamedQuery, clause: syntax.WithClause, { sql }: Subject): Edit {
  const index = clause.queries.indexOf(entry);
  const [previous, next] = [clause.queries[index - 1], clause.queries[index + 1]];
  const pastSpace = (at: number): number => at + sql.text.slice(at).search(/\S|$/);
  if (!next && previous) return { range: { start: previous.range.end, end: entry.range.end }, text: "" };
  if (!next) return { range: { start: clause.range.start, end: pastSpace(clause.range.end) }, text: "" };
  const [comma] = tokenize(sql.text.slice(entry.range.end, next.range.start));
  return { range: { start: entry.range.start, end: pastSpace(entry.range.end + (comma?.end ?? 0)) }, text: "" };
}

/** These look a fixed number of rows away, or only number the rows that the job's windows were set to give. */
const WITHOUT_FRAME = new Set(["lag", "lead", "row_number", "rank", "dense_rank"]);

export function windowsAcrossPartitions({ nodes }: Subject, { expression, inputs, grain }: Partitioning): Finding[] {
  const columnsIn = (sql: string): string[] => {
    const { tree } = parseExpression(sqlFromText(sql));
    return namesIn((tree.kind === "call" && tree.args[0]) || tree).map(lastName);
  };
  const times = new Set([expression, ...inputs.map(({ column }) => column)].flatMap(columnsIn));
  const isTime = (node: syntax.Node): boolean => namesIn(node).some((name) => times.has(lastName(name)));
  const named = nodes.flatMap((node) => ("windows" in node ? node.windows : []));
  const readsNeighbours = inputs.some(({ before, after }) => before > 0 || after > 0);
  return nodes.flatMap((node): Finding[] => {
    if (node.kind !== "call" || !("over" in node) || !node.over) return [];
    const layers = new Set([node.over]);
    for (const { base } of layers) {
      const found = base && named.find(({ name }) => fold(name.name) === fold(base.name));
      if (found) layers.add(found.window);
    }
    const windows = [...layers];
    if (windows.some(({ partitionBy }) => partitionBy.some(isTime))) return [];
    const frame = windows.find((window) => window.frame)?.frame;
    const isOrdered = windows.some(({ orderBy }) => orderBy.length > 0);
    const isRunning = frame ? frame.start.kind === "unboundedPreceding" && frame.end.kind === "currentRow" : isOrdered;
    if (readsNeighbours && (!isRunning || WITHOUT_FRAME.has(lastName(node.name)))) return [];
    const seen = readsNeighbours ? `the ${grain}s that partitionInputs gives it` : `one ${grain}'s rows`;
    const message = `This window reaches across ${grain}s, but the table is built one ${grain} at a time, so it sees only ${seen}.`;
    const hint = `If that is meant, add ${expression} to PARTITION BY. If not, widen the input with "before", or compute it in a table that is built whole.`;
    return [{ code: "window-across-partitions", message, hint, range: node.range }];
  });
}
