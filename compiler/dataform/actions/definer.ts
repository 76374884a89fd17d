import { posix } from "node:path";
import type { Site } from "../../base/diagnostic.js";
import { sqlFromText } from "../../base/sql.js";
import { isRecord, type Problem } from "../../base/validate.js";
import { QUERIED, type ActionType } from "../config/config-keys.js";
import { stemOf } from "../project/layout.js";
import { insideProject } from "../sandbox/find-module.js";
import type { Modules } from "../sandbox/modules.js";
import type { SqlxOptions } from "../sandbox/sqlx-module.js";
import type { SqlxNode } from "../sqlx/split.js";
import type { Builder, Session } from "./builder.js";
import {
  HostedBuilder,
  isTableType,
  newBuilder,
  OperationBuilder,
  TableBuilder,
  TestBuilder,
  type AnyBuilder,
} from "./builders.js";
import { firstStatementOf, tracedStatement, type Contextable } from "./contextable.js";
import { dataPreparationName, readNotebook } from "./hosted.js";

export type WrittenConfig = Readonly<Record<string, unknown>>;

/** Adds actions to the project, whether they come from SQLX, JavaScript or actions.yaml. */
export class Definer {
  /** Dataform keeps them out of `dataform.actions`. */
  readonly tests: TestBuilder[] = [];

  constructor(
    private readonly session: Session,
    private readonly modules: Modules,
  ) {}

  define(type: ActionType, config: WrittenConfig, site: Site): AnyBuilder {
    const builder = newBuilder(type, this.session, site);
    if (type === "dataPreparation" && typeof config.name === "string")
      config = { ...config, name: dataPreparationName(config.name) };
    // Dataform ignores the type in the config of anything but a table.
    builder.config(isTableType(type) ? config : { ...config, type });
    if (builder instanceof TestBuilder) this.tests.push(builder);
    else this.session.actions.push(builder);
    return builder;
  }

  /** Defines an action whose config names the file that holds its contents, from the folder of `site`. */
  defineFromFile(type: ActionType, config: unknown, site: Site): AnyBuilder {
    const written = isRecord(config) ? config : {};
    if (typeof written.filename !== "string") {
      const builder = this.define(type, { ...written, type }, site);
      builder.report({ code: "missing-key", message: "The action needs filename: the file that holds its contents." });
      return builder;
    }
    const filename = insideProject(posix.join(posix.dirname(site.file.path), written.filename));
    const builder = this.define(type, { ...written, type, name: written.name || stemOf(filename), filename }, site);
    const file = this.modules.read(filename);
    if (builder instanceof HostedBuilder && type === "notebook") builder.ipynb(readNotebook(file));
    else
      setSql(
        builder,
        tracedStatement(() => [sqlFromText(file.text, file.path)]),
      );
    return builder;
  }
}

export function setSql(builder: AnyBuilder, sql: Contextable): void {
  if (builder instanceof OperationBuilder) builder.queries(sql);
  else if (builder instanceof TestBuilder) builder.expect(sql);
  else if (builder.kind !== "declaration") builder.query(sql);
}

const TYPES_BY_BLOCK: Partial<Record<SqlxNode["kind"], readonly ActionType[]>> = {
  pre_operations: QUERIED,
  post_operations: QUERIED,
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
