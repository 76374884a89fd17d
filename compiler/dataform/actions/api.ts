import { posix } from "node:path";
import { UserError, type Site } from "../../base/diagnostic.js";
import { flag, isRecord, text, type Problem } from "../../base/validate.js";
import { withPrefix, withSuffix } from "../../model/naming.js";
import { ACTION_TYPES, type ActionType } from "../config/config-keys.js";
import { SETTINGS_KEYS, type Settings } from "../project/settings.js";
import { insideProject } from "../sandbox/find-module.js";
import type { Modules } from "../sandbox/modules.js";
import type { SqlxOptions } from "../sandbox/sqlx-module.js";
import type { Builder, Session } from "./builder.js";
import type { AnyBuilder } from "./builders.js";
import { requireReference } from "./context.js";
import { addSqlxParts, checkSqlxNodes, setSql, type Definer } from "./definer.js";
import type { Names } from "./names.js";

export interface ApiHost {
  readonly session: Session;
  readonly definer: Definer;
  readonly modules: Modules;
  readonly jitData: Record<string, unknown>;
  /** Set once every file has loaded. */
  names?: Names;
  /** The action whose SQL is being evaluated. */
  evaluating?: Builder;
}

/** What an unset key of `dataform.projectConfig` reads as, so that `${schemaSuffix}` is empty, not "undefined". */
const UNSET_SETTINGS = Object.fromEntries(
  Object.entries(SETTINGS_KEYS).map(([name, { shape }]) => [name, shape === text ? "" : shape === flag ? false : null]),
);

export function projectConfigFrom(settings: Settings): Settings {
  const shown = Object.entries({ ...settings, vars: { ...settings.vars } }).filter(
    ([key]) => key !== "dataformCoreVersion",
  );
  return Object.assign(Object.create(UNSET_SETTINGS) as Settings, Object.fromEntries(shown));
}

function loadingSite({ modules, evaluating }: ApiHost): Site {
  const site = modules.loadingSite ?? evaluating?.site;
  if (site) return site;
  throw new UserError({ code: "defined-too-late", message: "Actions cannot be defined from asynchronous code." });
}

/** The functions that definitions see as globals. */
export function definingFunctions(host: ApiHost): Record<string, unknown> {
  const { session, definer, modules, jitData } = host;
  const callSite = (): Site => session.problems.callSite(loadingSite(host));
  const defining =
    (type: ActionType) =>
    (name: unknown, sqlOrConfig?: unknown): AnyBuilder => {
      if (isRecord(sqlOrConfig))
        return definer.define(type, { ...sqlOrConfig, name: sqlOrConfig.name || name }, callSite());
      const builder = definer.define(type, { name }, callSite());
      if (sqlOrConfig) setSql(builder, sqlOrConfig);
      return builder;
    };
  return {
    publish: defining("view"),
    operate: defining("operations"),
    assert: defining("assertion"),
    test: defining("test"),
    declare: (config: unknown) => definer.define("declaration", isRecord(config) ? config : {}, callSite()),
    notebook: (config: unknown) => definer.defineFromFile("notebook", config, callSite()),
    getContents: (path: unknown) =>
      modules.read(insideProject(posix.join(posix.dirname(loadingSite(host).file.path), String(path)))).text,
    jitData(key: string, data: unknown) {
      if (Object.hasOwn(jitData, key))
        throw new UserError({ code: "repeated-jit-data", message: `jitData already has the key "${key}".` });
      jitData[key] = JSON.parse(JSON.stringify(data ?? null)) as unknown;
    },
  };
}

/** The global `dataform`. */
export function dataformObject(host: ApiHost, rootDir: string): object {
  const { session, definer } = host;
  const { projectConfig } = session;
  return {
    ...definingFunctions(host),
    rootDir,
    projectConfig,
    config: projectConfig,
    canonicalProjectConfig: projectConfigFrom(session.settings),
    actions: session.actions,
    tests: definer.tests,
    sqlxAction: (options: SqlxOptions) => defineSqlxAction(host, options),
    resolve: (...written: unknown[]) => resolve(host, written),
    compileError: (error: unknown) =>
      session.problems.reportHere(isRecord(error) ? String(error.message) : String(error)),
    finalizeDatabase: (database: string) => withSuffix(database, projectConfig.databaseSuffix),
    finalizeSchema: (schema: string) => withSuffix(schema, projectConfig.schemaSuffix),
    finalizeName: (name: string) => withPrefix(name, projectConfig.tablePrefix),
  };
}

function defineSqlxAction(host: ApiHost, options: SqlxOptions): void {
  const { sqlxConfig } = options;
  // An unknown type is reported when the config is checked. As a table, the action can still be referred to.
  const type = ACTION_TYPES.find((type) => type === sqlxConfig.type) ?? "table";
  const builder = host.definer.define(type, sqlxConfig, loadingSite(host));
  addSqlxParts(builder, options);
  const { loading } = host.modules;
  if (loading && "nodes" in loading) checkSqlxNodes(builder, loading.nodes);
}

function resolve({ names }: ApiHost, written: readonly unknown[]): string {
  if (!names) {
    throw new UserError({
      code: "resolved-too-early",
      message: "A name can be resolved only once every file has loaded.",
      hint: "Make the SQL a function: .query((ctx) => ...).",
    });
  }
  const complain = (problem: Problem): never => {
    throw new UserError(problem);
  };
  return names.quote(names.find(requireReference(written), complain), complain);
}
