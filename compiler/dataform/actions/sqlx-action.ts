import type { Problem } from "../../base/validate.js";
import type { ActionType } from "../config/config-keys.js";
import type { SqlxOptions } from "../sandbox/sqlx-module.js";
import type { SqlxNode } from "../sqlx/syntax.js";
import type { Builder } from "./builder.js";
import { TableBuilder, TestBuilder, type AnyBuilder } from "./builders.js";
import { firstStatementOf } from "./contextable.js";
import { setSql } from "./definer.js";

const AROUND_QUERY = ["table", "view", "incremental"] as const;

const TYPES_BY_BLOCK: Partial<Record<SqlxNode["kind"], readonly ActionType[]>> = {
  pre_operations: AROUND_QUERY,
  post_operations: AROUND_QUERY,
  incremental_where: ["incremental"],
  input: ["test"],
};

const NEAR_BLOCK = /^[ \t]*(config|js|pre_operations|post_operations)(?! \{)\s*\{/m;

/** Gives the builder the SQL of its .sqlx file. */
export function addSqlxParts(builder: AnyBuilder, options: SqlxOptions): void {
  setSql(builder, builder.kind === "operations" ? options.sqlContextable : firstStatementOf(options.sqlContextable));
  if (builder instanceof TestBuilder) {
    for (const { refName, contextable } of options.inputContextables) builder.input(refName, contextable);
  }
  if (builder instanceof TableBuilder) {
    if (options.incrementalWhereContextable) builder.where(options.incrementalWhereContextable);
    if (options.preOperationsContextable) builder.preOps(options.preOperationsContextable);
    if (options.postOperationsContextable) builder.postOps(options.postOperationsContextable);
  }
}

/** Reports the blocks and separators that the action's type has no use for, and those that will be lost. */
export function checkSqlxNodes({ kind: type, site: { file }, session }: Builder, nodes: readonly SqlxNode[]): void {
  const report = (start: number, length: number, problem: Problem): void =>
    session.problems.report({ file, range: { start, end: start + length } }, problem);
  const seen = new Set<string>();
  for (const { kind, start, end } of nodes) {
    if (kind === "text" || kind === "hole") continue;
    if (kind === "separator" && type !== "operations") {
      const message = `--- starts another statement, and the type "${type}" has only one.`;
      report(start, end - start, {
        code: "several-statements",
        message,
        hint: "If it is meant as a comment, write -- instead.",
      });
    }
    const types = TYPES_BY_BLOCK[kind];
    if (types && !types.includes(type)) {
      const message = `A block of ${kind} does not apply to the type "${type}".`;
      report(start, kind.length, {
        code: "misplaced-block",
        message,
        hint: `It is for the types ${types.join(", ")}.`,
      });
    }
    if (seen.has(kind) && kind !== "js" && kind !== "input" && kind !== "separator") {
      const message = `This ${kind} block replaces the one before it.`;
      report(start, kind.length, { code: "repeated-block", severity: "warning", message, hint: "Join the two." });
    }
    seen.add(kind);
  }
  const nearBlock = seen.has("config") ? null : NEAR_BLOCK.exec(file.text);
  if (nearBlock) {
    const message = "This is read as SQL, not as a block.";
    const hint = `Write "${nearBlock[1]} {", with exactly one space.`;
    report(nearBlock.index, nearBlock[0].length, { code: "not-a-block", severity: "warning", message, hint });
  }
}
