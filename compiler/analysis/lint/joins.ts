// Joins that do something other than what they say.

import { fold } from "../../googlesql/analysis/names.js";
import { nodesIn } from "../../googlesql/syntax/table-mentions.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { aliasOf, belongsTo, conjunctsOf, namesIn, queryBehind, rejectsNull, selectOf } from "./finding.js";
import type { Finding, Subject } from "./finding.js";

/** A step of a join, with the items on its left and the conditions that later filter its rows. */
interface Joining {
  readonly step: syntax.JoinStep;
  readonly left: readonly syntax.FromItem[];
  readonly steps: readonly syntax.JoinStep[];
  readonly filters: readonly syntax.Expression[];
}

function joiningsIn({ nodes }: Subject): Joining[] {
  const of = (from: syntax.FromItem | undefined, filters: readonly syntax.Expression[]): Joining[] => {
    if (from?.kind !== "join") return [];
    const { first, steps } = from;
    const items = [first, ...steps.map(({ right }) => right)];
    return steps.map((step, index) => ({ step, left: items.slice(0, index + 1), steps, filters }));
  };
  const queries = nodes.filter((node) => node.kind === "select" || node.kind === "query");
  return queries.flatMap((node) => {
    if (node.kind === "select") return of(node.from, conjunctsOf(node.where));
    if (!("pipes" in node)) return [];
    const { body, pipes } = node;
    // Any other operator may give the columns a new meaning.
    const filtersFrom = (index: number): syntax.Expression[] => {
      const pipe = pipes[index];
      return pipe?.kind === "where" ? [...conjunctsOf(pipe.condition), ...filtersFrom(index + 1)] : [];
    };
    const piped = pipes.flatMap((pipe, index) =>
      pipe.kind === "join" ? { step: pipe.step, left: [], steps: [pipe.step], filters: filtersFrom(index + 1) } : [],
    );
    return [...(body.kind === "from" ? of(body.from, filtersFrom(0)) : []), ...piped];
  });
}

/** A table or a query, and not an array of a row on the left. */
function isIndependent({ step: { right }, left }: Joining): boolean {
  if (right.kind === "subquery") return !right.lateral;
  if (right.kind !== "table") return false;
  const [first, second] = right.path.parts;
  return !second || !left.some((item) => aliasOf(item) === fold(first?.name ?? ""));
}

export function undoneLeftJoins(subject: Subject): Finding[] {
  return joiningsIn(subject).flatMap((joining): Finding[] => {
    const { step, steps, filters } = joining;
    if (step.form !== "left" || !isIndependent(joining)) return [];
    const merged = new Set(steps.flatMap(({ using = [] }) => using.map(({ name }) => fold(name))));
    const isRight = (name: syntax.Name): boolean =>
      (name.parts.length > 1 || !merged.has(fold(name.parts[0]?.name ?? ""))) && belongsTo(name, step.right, subject);
    const undoing = filters.filter((filter) => rejectsNull(filter, isRight));
    // Whoever writes IS NOT NULL means to drop the rows with no match.
    const [first] = undoing.some((filter) => filter.kind === "is" && filter.test === "NULL") ? [] : undoing;
    if (!first) return [];
    const message = `This condition drops every row that has no match in ${aliasOf(step.right) ?? "the subquery"}, so the LEFT JOIN acts as an inner join.`;
    const hint = "To keep those rows, move the condition to ON. If they should go, write JOIN.";
    return [{ code: "left-join-undone", message, hint, range: first.range }];
  });
}

export function joinsWithoutCondition(subject: Subject): Finding[] {
  return joiningsIn(subject).flatMap((joining): Finding[] => {
    const { step, left, steps, filters } = joining;
    const { right, on } = step;
    const names = on ? namesIn(on) : [];
    // CROSS JOIN and ON TRUE say that every pair is meant.
    if ((step.form !== "comma" && names.length === 0) || left.length === 0 || !isIndependent(joining)) return [];
    const isLeft = (name: syntax.Name): boolean => left.some((item) => belongsTo(name, item, subject));
    const isRight = (name: syntax.Name): boolean => belongsTo(name, right, subject);
    const mayLink = (condition: syntax.Expression): boolean => {
      const own = namesIn(condition);
      return own.length > 1 && !own.every(isRight) && !own.every(isLeft);
    };
    const conditions = [...filters, ...steps.flatMap((one) => conjunctsOf(one.on))];
    if (
      conditions.some(
        (condition) => mayLink(condition) && (step.form === "comma" || !isOfOtherStep(condition, joining)),
      )
    )
      return [];
    const mayBeOneRow = (item: syntax.FromItem): boolean => mayHaveOneRow(item, subject);
    if (mayBeOneRow(right) || left.every(mayBeOneRow)) return [];
    const message = `No condition links ${aliasOf(right) ?? "this subquery"} to the tables before it, so every row is paired with every row.`;
    const hint = "Compare a column of each side in ON. If every pair is meant, write CROSS JOIN.";
    return [{ code: "join-without-condition", message, hint, range: (on ?? right).range }];
  });
}

const isOfOtherStep = (condition: syntax.Expression, { step, steps }: Joining): boolean =>
  steps.some((other) => other !== step && conjunctsOf(other.on).includes(condition));

/** A row of totals or of settings is joined with no condition as a matter of course. */
function mayHaveOneRow(item: syntax.FromItem, subject: Subject): boolean {
  const query = queryBehind(item, subject);
  if (!query) return item.kind !== "table" || item.path.parts.length === 1;
  const select = selectOf(query);
  if (!select || query.limit || !select.from) return true;
  if (select.groupBy) return false;
  const calls = nodesIn(select.items).some((node) => node.kind === "call" && "star" in node && !node.over);
  const isPlain = select.items.some((one) => one.kind === "star" || one.value.kind === "name");
  return (calls && !isPlain) || mayHaveOneRow(select.from.kind === "join" ? select.from.first : select.from, subject);
}
