// An environment decides where a name points. There are two ways to point it elsewhere. Suffixes and the prefix
// (model/naming.ts) rename a project's own actions as it compiles. Redirection (this file) works on compiled SQL, by its
// syntax tree, so it also reaches names written without `ref`: a name that has another home is replaced, and any other
// still means what it did. `ci` combines redirection with relocation.ts to build in a scratch dataset while it reads
// production, and write-scope.ts finds the statements that would write to what it only reads. Nothing here does I/O
// or knows of an engine. warehouse/fence.ts enforces the same scope as statements are sent.

import type { Edit, Sql } from "../base/sql.js";
import { quoteName, quoteTable, type TableName } from "../base/table-name.js";
import { effectsOf, parseScriptOrExpression } from "../googlesql/statements/script-effects.js";
import { nameOfToken, tokenize, type Token } from "../googlesql/syntax/index.js";
import { lastPartOf } from "../googlesql/syntax/nodes.js";
import { ownAlias, type TableMention } from "../googlesql/syntax/table-mentions.js";

/** Where a table or a routine is really to be found. Undefined leaves its name alone. */
export type HomeOf = (name: TableName) => TableName | undefined;

/** A dataset that takes all that a build creates, beside the tables that the build only reads. */
export interface ScratchDataset {
  readonly dataset: Omit<TableName, "name">;
  /** What `dataset.table` means. */
  readonly defaultProject?: string;
}

/** Points each name in the SQL at its home. FOR SYSTEM_TIME AS OF keeps its name, since only the original has a past. */
export function redirectNames(sql: Sql, homeOf: HomeOf): Edit[] {
  const tokens = tokenize(sql.text);
  const { mentions, routines } = effectsOf(parseScriptOrExpression(sql).tree);
  return [...mentions, ...routines].flatMap((mention) => {
    const home = homeOf(mention.table);
    return home && !mention.isInThePast ? [nameEdit(mention, tokens, quoteTable(home))] : [];
  });
}

/** Columns may be reached through the table's name, as in `orders.id`, so where that is used it stays as an alias. */
export function nameEdit({ path, isOwnAlias }: TableMention, tokens: readonly Token[], quotedName: string): Edit {
  const isUsed = (alias: string): boolean =>
    tokens.some((token, index) => {
      const isAnotherName = token.start !== path.range.start && tokens[index - 1]?.key !== ".";
      const isQualifier = !alias.includes(".") || tokens[index + 1]?.key === ".";
      return isAnotherName && isQualifier && nameIn(token).toLowerCase() === alias.toLowerCase();
    });
  const alias = isOwnAlias ? [ownAlias(path), lastPartOf(path)].find(isUsed) : undefined;
  return { range: path.range, text: quotedName + (alias ? ` AS ${quoteName(alias)}` : "") };
}

/** The name that a token spells, without its backticks. It is empty for any other kind of token. */
export const nameIn = (token: Token): string => nameOfToken(token) ?? "";
