import { isBuiltin } from "node:module";
import nodePath from "node:path";
import { posix } from "node:path";
import type * as Sucrase from "sucrase";
import { diagnosticAt, startOf, unlessThrown, UserError, type Site } from "../../base/diagnostic.js";
import type { SourceFile } from "../../base/source.js";
import { parseJson } from "../project/data.js";
import { readSource, type ProjectFiles } from "../project/files.js";
import { parseYaml } from "../project/yaml.js";
import { findModule } from "./find-module.js";
import type { Problems } from "./problems.js";
import type { Sandbox } from "./sandbox.js";
import { compileScript, GeneratedCode, type Compiled } from "./script.js";
import { compileSqlx, MODULE_PARAMETERS, sqlxOptionsOf, type CompiledSqlx, type SqlxExports } from "./sqlx-module.js";

/** The release of Dataform's core whose behaviour we match. */
export const CORE_VERSION = "3.0.62";

/** Compiled files by path. Passing the same one to each compile spares work on the files that have not changed. */
export type CodeCache = Map<string, Compiled | CompiledSqlx>;

interface Module {
  exports: unknown;
  /** What loading it threw, which each later `require` of it throws again. */
  failure?: { readonly thrown: unknown };
}

export interface ModulesOptions {
  readonly files: ProjectFiles;
  readonly sandbox: Sandbox;
  readonly problems: Problems;
  readonly cache?: CodeCache;
}

/** The project's `require`: each file runs once, inside the sandbox. */
export class Modules {
  /** The file that is running its top level now. */
  loading?: Compiled | CompiledSqlx;
  private readonly byPath = new Map<string, Module>();
  private readonly prepared: CodeCache = new Map();
  private readonly pathsByRequest = new Map<string, string>();

  constructor(private readonly options: ModulesOptions) {}

  /** Where an action made now is defined. */
  get loadingSite(): Site | undefined {
    const { loading } = this;
    return loading && ("site" in loading ? loading.site : startOf(loading.code.file));
  }

  read(path: string): SourceFile {
    const file = readSource(this.options.files, path);
    if (!file) throw new UserError({ code: "missing-file", message: `There is no file ${path}.` });
    return file;
  }

  /**
   * Reads all these files, then compiles them all, which takes a third less time than doing each as it is loaded.
   * A file with a problem is left for `load` to report.
   */
  prepare(paths: readonly string[]): void {
    const files = paths.map((path) => unlessThrown(UserError, () => this.read(path)));
    for (const file of files) {
      const compiled = file && unlessThrown(UserError, () => this.compile(file));
      if (compiled) this.prepared.set(file.path, compiled);
    }
  }

  load(path: string): unknown {
    let module = this.byPath.get(path);
    if (!module) {
      this.byPath.set(path, (module = { exports: this.options.sandbox.parseJson("{}") }));
      try {
        const prepared = this.prepared.get(path);
        if (prepared) this.run(module, prepared);
        else this.fill(module, this.read(path));
      } catch (thrown) {
        module.failure = { thrown };
      }
    }
    if (module.failure) throw module.failure.thrown;
    return module.exports;
  }

  private fill(module: Module, file: SourceFile): void {
    const { sandbox } = this.options;
    switch (file.path.slice(file.path.lastIndexOf("."))) {
      case ".json":
        return void (module.exports = parseJson(file, sandbox.parseJson));
      case ".ipynb":
        return void (module.exports = { asJson: parseJson(file, sandbox.parseJson) });
      case ".yaml":
      case ".yml":
        return void (module.exports = { asJson: sandbox.parseJson(JSON.stringify(parseYaml(file, { dates: true }))) });
      case ".sql":
        return void (module.exports = { query: file.text });
      case ".md":
        return void (module.exports = { contents: file.text });
      default:
        return this.run(module, this.compile(file));
    }
  }

  private compile(file: SourceFile): Compiled | CompiledSqlx {
    const cached = this.options.cache?.get(file.path);
    if (cached?.code.file.text === file.text) return cached;
    const compiled = file.path.endsWith(".sqlx") ? compileSqlx(file) : compileModule(file);
    this.options.cache?.set(file.path, compiled);
    return compiled;
  }

  private run(module: Module, compiled: Compiled | CompiledSqlx): void {
    const { files, sandbox, problems } = this.options;
    const { path } = compiled.code.file;
    const folder = posix.dirname(path);
    const filename = `${files.root}/${path}`;
    const require = (request: unknown): unknown => this.require(String(request), folder);
    require.resolve = (request: unknown): string => `${files.root}/${this.resolve(String(request), folder)}`;
    Object.assign(module, { id: filename, filename, require });
    problems.track(compiled.code);
    const outer = this.loading;
    this.loading = compiled;
    try {
      const body = sandbox.run(compiled.script) as (...parameters: unknown[]) => unknown;
      const returned = body.call(module.exports, module.exports, require, module, filename, `${files.root}/${folder}`);
      if ("parts" in compiled) {
        const dataform = sandbox.globals.dataform as { sqlxAction(options: unknown): void };
        dataform.sqlxAction(sqlxOptionsOf(compiled, returned as SqlxExports));
      }
    } finally {
      this.loading = outer;
    }
  }

  private require(request: string, folder: string): unknown {
    if (request === "path" || request === "node:path") return nodePath;
    if (request === "@dataform/core") return { session: this.options.sandbox.globals.dataform, version: CORE_VERSION };
    return this.load(this.resolve(request, folder));
  }

  private resolve(request: string, folder: string): string {
    const key = `${folder}\0${request}`;
    const path = this.pathsByRequest.get(key) ?? findModule(this.options.files, request, folder);
    if (path === undefined) throw missingModule(request);
    this.pathsByRequest.set(key, path);
    return path;
  }
}

function missingModule(request: string): UserError {
  if (isBuiltin(request)) {
    const hint =
      'As in Dataform, the only Node module is "path". To read a .json, .yaml, .sql or .md file, require it.';
    return new UserError({ code: "withheld-module", message: `Project code cannot use Node's "${request}".`, hint });
  }
  const isPath = /^(\.|\/|includes\/|definitions\/)/.test(request);
  const hint = isPath ? undefined : "If it is a package, run npm install in the project's folder.";
  return new UserError({ code: "missing-module", message: `There is no module "${request}".`, hint });
}

/** Dataform runs a module inside a block, where it may declare these names again. */
const REDECLARES_PARAMETER = /\b(?:const|let)\s+(?:exports|require|module|__filename|__dirname)\b/;

/** Compiles a CommonJS or TypeScript module. It is not strict, since older projects assign undeclared variables. */
function compileModule(file: SourceFile): Compiled {
  const [open, close] = REDECLARES_PARAMETER.test(file.text) ? ["{{", "}}"] : ["{", "}"];
  const code = new GeneratedCode(file).glue(`(function(${MODULE_PARAMETERS})${open}\n`);
  if (file.path.endsWith(".ts")) code.translation(withoutTypes(file));
  else code.glue(file.text.startsWith("#!") ? "//" : "").copy({ start: 0, end: file.text.length });
  return compileScript(code.glue(`\n${close})`));
}

function withoutTypes(file: SourceFile): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only by projects that hold TypeScript
  const { transform } = require("sucrase") as typeof Sucrase;
  try {
    return transform(file.text, { transforms: ["typescript", "imports"], disableESTransforms: true }).code;
  } catch (error) {
    const { message, pos: start = 0 } = error as Error & { pos?: number };
    const problem = {
      code: "javascript-syntax" as const,
      message: `This is not valid TypeScript: ${message.replace(/\.? \(\d+:\d+\)$/, "")}.`,
    };
    throw new UserError([diagnosticAt({ file, range: { start, end: start + 1 } }, problem)]);
  }
}
