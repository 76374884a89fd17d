import type { Field } from "../base/types.js";
import { tokenize, type Token } from "../googlesql/syntax/lexer.js";
import type { IncrementalAction } from "../model/action.js";
import { columnToFilter, everyPartition } from "./partition-filter.js";

// Dataform's names, which users' incrementalPredicates mention.
export const DESTINATION = "DATAFORM_DEST";
export const SOURCE = "DATAFORM_SOURCE";

/** The conditions that narrow which stored rows the new ones may replace. */
export function storedRowFilters(action: IncrementalAction, columns: readonly Field[]): string[] {
  const { updatePartitionFilter, incrementalPredicates } = action;
  const filters = updatePartitionFilter ? [aboutStoredRows(updatePartitionFilter, columns)] : incrementalPredicates;
  const column = columnToFilter(action.storage);
  const required = column ? [everyPartition(`${DESTINATION}.${column}`)] : [];
  return [...filters.map((filter) => `(${filter}\n)`), ...required];
}

/**
 * The filter is about the stored rows' partition column, which both sides of the merge have. Dataform can qualify it
 * only as the filter's first word; here each mention is.
 */
function aboutStoredRows(filter: string, columns: readonly Field[]): string {
  const names = new Set(columns.map(({ name }) => name.toLowerCase()));
  const mentions = tokenize(filter).filter((token, index, tokens) => {
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    return names.has(nameIn(token)) && !isPartOfSomethingElse(before, after);
  });
  return mentions
    .filter((token) => nameIn(token) === nameIn(mentions[0] ?? token))
    .reduceRight((text, { start }) => `${text.slice(0, start)}${DESTINATION}.${text.slice(start)}`, filter);
}

function nameIn({ kind, text }: Token): string {
  return kind === "word" || kind === "quoted" ? text.replaceAll("`", "").toLowerCase() : "";
}

/** A column called `date` or `day` is not meant in `t.date`, `DATE(x)`, `DATE '2024-01-01'` or `INTERVAL 3 DAY`. */
function isPartOfSomethingElse(before: Token | undefined, after: Token | undefined): boolean {
  const followsOperand = before?.kind === "integer" || [".", ")", "AS"].includes(before?.key ?? "");
  return followsOperand || after?.key === "(" || after?.kind === "string";
}
