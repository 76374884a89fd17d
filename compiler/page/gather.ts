import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute } from "node:path";
import type { ActionCheck } from "../analysis/index.js";
import { isError } from "../base/diagnostic.js";
import { formatPlace } from "../base/source.js";
import { fullName, shortName, type TableName } from "../base/table-name.js";
import { readRegister } from "../commands/rules.js";
import type { Compilation } from "../dataform/compile.js";
import { diskFiles } from "../dataform/project/disk.js";
import { renderAction } from "../lower/index.js";
import { buildsTable, isRoutine, type Action } from "../model/action.js";
import { findAudits } from "../model/audits.js";
import type { Graph } from "../model/graph.js";
import { capabilitiesOf, type WarehouseRequest } from "../warehouse/index.js";
import { checkProject, pageColumns, pageSource } from "./columns.js";
import type { ActionFacts, FactOptions, Facts } from "./facts.js";
import { pageOutcome } from "./outcome.js";
import type { PageAction, PageChart, PageData, PageProblem, PageRule, PageRun } from "./page-data.js";
import { isRanked } from "./read-cells.js";

export type PageRequest = WarehouseRequest & FactOptions;

interface Project {
  readonly graph: Graph;
  readonly factsOf: (table: TableName) => ActionFacts;
  /** By full name. */
  readonly positions: ReadonlyMap<string, number>;
  readonly showValues: boolean;
}

/** Joins the project's files with what the warehouse said. It does not open the warehouse. */
export async function gatherPage(compilation: Compilation, facts: Facts, request: PageRequest): Promise<PageData> {
  const { graph } = compilation;
  const { projectFolder, showValues = false } = request;
  const project: Project = {
    graph,
    showValues,
    factsOf: (table) => facts.actions.get(fullName(table)) ?? {},
    positions: new Map(graph.actions.map(({ target }, position) => [fullName(target), position])),
  };
  const paths = [...new Set(graph.actions.map(fileOf))];
  const files = diskFiles(projectFolder);
  const page: PageData = {
    title: titleOf(compilation),
    warehouse: capabilitiesOf(request).title,
    writtenAt: Date.now(),
    showsValues: showValues,
    actions: pageActions(project, await checkProject(compilation, facts, projectFolder), paths),
    files: paths.map((path) => ({ path, text: files.read(path) ?? "" })),
    charts: pageCharts(project),
    rules: await pageRules(project),
    run: pageRun(project, facts),
    history: facts.history,
  };
  return showValues ? page : withoutMachinePaths(page, compilation, projectFolder);
}

/** A project has no name of its own, so it goes by its one dataset, or else by its Google Cloud project. */
function titleOf({ graph, settings }: Compilation): string {
  const [dataset, another] = new Set(graph.actions.filter(buildsTable).map(({ target }) => target.dataset));
  return (another ? settings.defaultDatabase : dataset) ?? settings.defaultSchema ?? "sqlxc";
}

const fileOf = ({ fileName, place }: Action): string => fileName ?? place.file;

function pageActions(
  project: Project,
  checks: ReadonlyMap<Action, ActionCheck>,
  paths: readonly string[],
): PageAction[] {
  const { graph, factsOf, positions, showValues } = project;
  const positionOf = (table: TableName): number | undefined => positions.get(fullName(table));
  const filePositions = new Map(paths.map((path, position) => [path, position]));
  const [ids, samples, audits] = [idsOf(graph), samplesIn(project), findAudits(graph)];
  return graph.actions.map((action): PageAction => {
    const { target, kind, disabled, description, tags, place } = action;
    const { stored, outcome, outdated, profile, failingRows } = factsOf(target);
    const audited = action.kind === "assertion" ? audits.get(action) : undefined;
    const tally = stored?.provenance?.tally;
    const [check, sql] = [checks.get(action), renderAction(action)];
    return {
      id: ids.get(action) ?? "",
      dataset: target.dataset,
      name: target.name,
      kind: isRoutine(action) ? action.routine : kind,
      makesTable: buildsTable(action) || kind === "declaration",
      disabled,
      description,
      tags,
      file: filePositions.get(fileOf(action)) ?? 0,
      line: fileOf(action) === place.file ? place.line : undefined,
      dependencies: action.dependencies.flatMap((table) => positionOf(table) ?? []),
      sql: sql?.text.trim(),
      problems: check ? problemsOf(check) : [],
      columns: check && kind !== "assertion" ? pageColumns(check, stored?.columns, positionOf) : [],
      rowSources: check?.rowSources?.map((source) => ({ ...pageSource(source, positionOf), role: source.role })),
      audits: audited && positionOf(audited.target),
      outcome: outcome && {
        ...pageOutcome(action, outcome, showValues),
        blockedBy: positions.get(outcome.blockedBy ?? ""),
      },
      outdated,
      rowCount: stored?.rowCount,
      tally: tally && { rowsIn: tally.rowsIn, setAside: tally.setAside, duplicates: tally.duplicates },
      sample: samples.has(action),
      profile,
      failingRows,
    };
  });
}

function idsOf({ actions }: Graph): Map<Action, string> {
  const uses = new Map<string, number>();
  for (const { target } of actions) uses.set(shortName(target), (uses.get(shortName(target)) ?? 0) + 1);
  const idOf = ({ target }: Action): string => (uses.get(shortName(target)) === 1 ? shortName : fullName)(target);
  return new Map(actions.map((action) => [action, idOf(action)]));
}

/** A table knows what it was built from, which need not be what today's vars name. */
function samplesIn({ graph, factsOf }: Project): Set<Action> {
  const samples = new Set<Action>();
  for (const action of graph.actions) {
    const { stored } = factsOf(action.target);
    const isSample =
      stored?.provenance?.sample ||
      (stored?.kind === "view" && graph.dependenciesOf(action).some((parent) => samples.has(parent)));
    if (isSample) samples.add(action);
  }
  return samples;
}

/** Errors in SQL quote only the SQL. What cannot be read in a data file is a note, and stays out. */
function problemsOf({ diagnostics }: ActionCheck): PageProblem[] {
  return diagnostics
    .filter(isError)
    .map(({ place, message, hint }) => ({ place: place && formatPlace(place), message, hint }));
}

function pageCharts({ graph, factsOf }: Project): PageChart[] {
  const declared = graph.actions.flatMap(({ target, charts = [], disabled }, action) =>
    disabled ? [] : charts.map((chart, index) => ({ action, target, chart, data: factsOf(target).charts?.[index] })),
  );
  const last = Number.MAX_SAFE_INTEGER;
  return declared
    .toSorted((a, b) => (a.chart.position ?? last) - (b.chart.position ?? last))
    .map(({ action, target, chart, data }) => ({
      action,
      type: chart.type,
      title: chart.title ?? target.name,
      description: chart.description,
      ranked: isRanked(chart),
      series: chart.values.map(({ column, ...series }) => ({ ...series, isYear: /year/i.test(column + series.label) })),
      data: data ?? { absence: "Not read yet." },
    }));
}

async function pageRules({ graph, factsOf }: Project): Promise<PageRule[]> {
  const known = { describe: (table: TableName) => Promise.resolve(factsOf(table).stored) };
  const rules = new Map<string, PageRule>();
  // The register names tables without their project, so it is read an action at a time.
  for (const [position, action] of graph.actions.entries()) {
    for (const { name, reason, owner, appliedIn } of await readRegister([action], known)) {
      const identity = JSON.stringify([name, reason, owner]);
      const uses = appliedIn.map(({ when, input, touched }) => ({ action: position, when, input, touched }));
      rules.set(identity, { name, reason, owner, uses: [...(rules.get(identity)?.uses ?? []), ...uses] });
    }
  }
  return [...rules.values()];
}

function pageRun({ positions }: Project, { lastRun }: Facts): PageRun | undefined {
  if (!lastRun) return undefined;
  const { startedAt, milliseconds, bytesBilled } = lastRun;
  const actions = lastRun.actions.flatMap(({ name }) => positions.get(name) ?? []);
  return { startedAt, milliseconds, bytesBilled, actions };
}

const HIDDEN = "…";

const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Hides, in all of a page's text, the folders of this machine that the project is known to name. */
function withoutMachinePaths(page: PageData, { graph, settings }: Compilation, projectFolder: string): PageData {
  const loaded = graph.actions.flatMap((action) =>
    action.kind === "load" ? [action.source.from, action.source.orFrom ?? ""].map((path) => dirname(path)) : [],
  );
  // A var such as "/checkout" may be a web page's path, and is no secret.
  const vars = Object.values(settings.vars).filter((value) => isAbsolute(value) && existsSync(value));
  const paths = [projectFolder, homedir(), ...loaded, ...vars].filter(
    (path) => isAbsolute(path) && dirname(path) !== path,
  );
  // In code, a Windows path has its backslashes doubled.
  const spellings = [...new Set(paths.flatMap((path) => [path, path.replaceAll("\\", "\\\\")]))];
  if (spellings.length === 0) return page;
  const longestFirst = spellings.toSorted((a, b) => b.length - a.length).map(escapeRegExp);
  const pattern = new RegExp(`(?<![\\w.-])(?:${longestFirst.join("|")})(?:(?<=[\\\\/])|(?![\\w-]))`, "g");
  const hide = (_: string, value: unknown): unknown =>
    typeof value === "string" ? value.replace(pattern, HIDDEN) : value;
  return JSON.parse(JSON.stringify(page, hide)) as PageData;
}
