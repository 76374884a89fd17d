// Conditions that a NULL keeps from ever being true.

import { fold } from "../../googlesql/analysis/names.js";
import { partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { tokenize } from "../../googlesql/syntax/index.js";
import { isBareNull } from "../../googlesql/syntax/nodes.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import {
  aliasOf,
  belongsTo,
  itemNamed,
  lastName,
  queryBehind,
  rejectsNull,
  selectOf,
  textOf,
  type Finding,
  type Subject,
} from "./finding.js";

export function nullComparisons(subject: Subject): Finding[] {
  const comparing = subject.nodes.filter((node) => node.kind === "case" || node.kind === "comparison");
  return comparing.flatMap((node): Finding[] => {
    if (node.kind === "case") {
      const nulls = node.operand ? node.branches.map(({ when }) => when).filter(isBareNull) : [];
      const message = "This branch is never taken, as CASE compares with =, and nothing equals NULL.";
      const hint = "Write CASE WHEN ... IS NULL THEN.";
      return nulls.map(({ range }) => ({ code: "null-comparison", message, hint, range }));
    }
    if (!["=", "!="].includes(node.operator)) return [];
    const literal = [node.right, node.left].find(isBareNull);
    if (!literal) return [];
    const test = node.operator === "=" ? "IS NULL" : "IS NOT NULL";
    const [operator, other] = tokenize(subject.sql.text.slice(node.left.range.end, node.right.range.start), {
      comments: true,
    }).filter(({ key }) => key !== ")");
    const isPlain = literal === node.right && operator && !other;
    const range = isPlain ? { start: node.left.range.end + operator.start, end: literal.range.end } : literal.range;
    const spaced = /\s/.test(subject.sql.text.charAt(range.start - 1)) ? test : ` ${test}`;
    const fix = isPlain ? { title: `Write ${test}`, edits: [{ range, text: spaced }] } : undefined;
    const message = `A comparison with NULL by ${node.operator} is never true, and BigQuery may reject it.`;
    return [{ code: "null-comparison", message, hint: `Write ${test}.`, range: node.range, fix }];
  });
}

export function nullableNotIns(subject: Subject): Finding[] {
  const ins = subject.nodes.filter((node) => node.kind === "in");
  return ins.flatMap((node): Finding[] => {
    if (!node.negated) return [];
    const code = "not-in-nullable";
    const { candidates } = node;
    if (candidates.kind === "list") {
      const message = "NOT IN is never true for a list that holds NULL.";
      const hint = "Take NULL out of the list. NOT IN already leaves out the rows whose own value is NULL.";
      return candidates.items.filter(isBareNull).map(({ range }) => ({ code, message, hint, range }));
    }
    const select = candidates.kind === "query" ? selectOf(candidates.query) : undefined;
    const [item] = select?.items ?? [];
    const source = select && item?.kind === "expression" && nullableSource(item.value, select, subject);
    if (!source) return [];
    const test = `${textOf(subject, item.value)} IS NOT NULL`;
    const message = `If ${textOf(subject, item.value)} is NULL in even one row, this NOT IN is true for no row at all.`;
    const hint = `Keep to the rows where ${test}, use NOT EXISTS, or assert that the column is nonNull.`;
    return [{ code, message, hint, range: item.value.range, unlessRequired: source }];
  });
}

/** The stored column that a value is a plain copy of, unless a condition on the way keeps NULL out. */
function nullableSource(value: syntax.Expression, select: syntax.Select, subject: Subject): Finding["unlessRequired"] {
  const { from, where, having } = select;
  if (value.kind !== "name" || value.parts.length > 2 || !from) return undefined;
  const column = lastName(value);
  const steps = from.kind === "join" ? from.steps : [];
  const conditions = [where, having, ...steps.map(({ form, on }) => (form === "inner" ? on : undefined))];
  if (conditions.some((one) => one && rejectsNull(one, (name) => lastName(name) === column))) return undefined;
  if (steps.some(({ form, using }) => form === "inner" && using?.some(({ name }) => fold(name) === column)))
    return undefined;

  const items = from.kind === "join" ? [from.first, ...steps.map(({ right }) => right)] : [from];
  const item =
    items.length === 1 && value.parts.length === 1 ? from : items.find((one) => belongsTo(value, one, subject));
  if (!item || (value.parts.length === 1 && aliasOf(item) === column)) return undefined;
  const query = queryBehind(item, subject);
  if (!query)
    return item.kind === "table" && item.path.parts.length > 1
      ? { table: tableNameOf(partsOf(item.path)), column }
      : undefined;
  const inner = selectOf(query);
  if (!inner) return undefined;
  const copied = itemNamed(inner, column)?.value ?? { ...value, parts: value.parts.slice(-1) };
  return nullableSource(copied, inner, subject);
}
