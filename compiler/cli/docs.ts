import { relative, resolve } from "node:path";
import { Option, type Command } from "commander";
import type { FactOptions } from "../page/facts.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags, syntheticOption } from "./engine-flags.js";
import { untilInterrupted } from "./interrupt.js";
import { printLines } from "./output.js";
import { addProjectFlags, parseList, parsePort, projectCommand, type ProjectFlags } from "./project-flags.js";

const DEFAULT_PORT = 4680;

interface DocsFlags extends ProjectFlags, EngineOptions, FactOptions {
  readonly out?: string;
  readonly serve?: boolean;
  readonly port?: number;
}

export function addDocsCommand(program: Command): void {
  const command = projectCommand(
    program,
    "docs",
    "write one HTML page of the whole project: its charts, graph, tables, rules and last run",
  )
    .addOption(new Option("--out <file>", "where to write the page (default: .sqlxc/docs.html)").conflicts("serve"))
    .option("--serve", "serve the page to this machine, and keep it up to date")
    .addOption(
      new Option("--port <number>", `the port to serve on; 0 is any free one (default: ${DEFAULT_PORT})`)
        .argParser(parsePort)
        .implies({ serve: true }),
    )
    .addOption(syntheticOption())
    .option("--show-values", "include cell values beyond the charts': ranges, top values and failing rows")
    .option("--scan <names...>", "read these tables whatever that costs; * stands for anything", parseList);
  addEngineFlags(addProjectFlags(command)).action((folder: string, flags: DocsFlags) =>
    flags.serve ? serve(folder, flags) : write(folder, flags),
  );
}

async function write(folder: string, flags: DocsFlags): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { writePage } = await import("../page/write.js");
  const compilation = compileOrFail(folder, flags);
  const request = { ...flags, settings: compilation.settings, projectFolder: resolve(folder) };
  const { path, data } = await untilInterrupted((signal) => writePage(compilation, { ...request, signal }));
  const held = flags.showValues
    ? "It holds cell values: share it only with those who may read the tables."
    : `It holds no cell values${data.charts.length > 0 ? " but those of the project's charts" : ""}.`;
  printLines([
    `Wrote ${flags.out ? path : relative(".", path)}. ${held}${flags.synthetic ? " Its tables are synthetic." : ""}`,
  ]);
}

async function serve(folder: string, flags: DocsFlags): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { watchProject } = await import("./watch.js");
  const { chooseEngine } = await import("../warehouse/index.js");
  const { LivePage } = await import("../page/live-page.js");
  const { servePage } = await import("../page/serve.js");
  const first = compileOrFail(folder, flags);
  const request = { ...flags, projectFolder: resolve(folder) };
  const page = new LivePage(first, { ...request, engine: chooseEngine({ ...request, settings: first.settings }) });
  printLines([`Serving ${await servePage(page, flags.port ?? DEFAULT_PORT)} until you press Ctrl-C.`]);
  await watchProject(folder, flags, { onCompile: (compilation) => page.update(compilation) });
}
