import { posix } from "node:path";
import type { Site } from "../../base/site.js";
import { sqlFromText } from "../../base/sql.js";
import { isRecord } from "../../base/validate.js";
import type { ActionType } from "../config/config-keys.js";
import { stemOf } from "../project/layout.js";
import { insideProject } from "../sandbox/find-module.js";
import type { Modules } from "../sandbox/modules.js";
import type { Session } from "./builder.js";
import { HostedBuilder, isTableType, newBuilder, OperationBuilder, TestBuilder, type AnyBuilder } from "./builders.js";
import { tracedStatement, type Contextable } from "./contextable.js";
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
