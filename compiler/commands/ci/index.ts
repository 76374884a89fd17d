// `sqlxc ci` shows what a branch does differently from its base commit. It compiles both (base.ts), finds the
// actions that changed and all that they bear on (scope/), builds those on each side (environment.ts), compares the
// tables (compare/, increments.ts), and reports (report/). A review never writes to a real table, nor to the user's
// own local warehouse or working tree. Both sides take the time to be the same, and what differs between two builds
// of the base is not counted as a change.

import { realpathSync } from "node:fs";
import { withInference } from "../../analysis/guesses.js";
import { Checker, readSources, type ProjectCheck, type Sources } from "../../analysis/index.js";
import { isError, UserError, warningsAsErrors } from "../../base/diagnostic.js";
import { withTemporaryFolder } from "../../base/files.js";
import { compileProject, type CompileOptions } from "../../dataform/compile.js";
import { diskFiles } from "../../dataform/project/disk.js";
import type { RunListener } from "../../run/result.js";
import { CAPABILITIES, type Engine, type EngineOptions } from "../../warehouse/engine.js";
import { fenced } from "../../warehouse/fence.js";
import { chooseEngine } from "../../warehouse/index.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import { runUnitTests } from "../test/index.js";
import { compileBase, type Version } from "./base.js";
import { checkOutBase } from "./checkout.js";
import { ColumnFacts } from "./compare/columns.js";
import { compareTables, type Builds, type BuiltSide } from "./compare/index.js";
import { withCiEnvironment, type BuildRequest, type CiEnvironment, type SideEnvironment } from "./environment.js";
import { findBaseCommit, findRepository } from "./git.js";
import { tryIncrements } from "./increments.js";
import type { Findings, Review } from "./result.js";
import { changedFixtures, findChanges } from "./scope/changes.js";
import { findScope, type Scope } from "./scope/index.js";

export interface ReviewOptions extends CompileOptions, Omit<EngineOptions, "warehouse"> {
  /** A branch, a tag or a commit. */
  readonly base: string;
  /** Whether examples and failing rows are fetched. Without it, only on the local engine. */
  readonly showRows?: boolean;
  /** Lets rows that have policy tags or row access policies into the scratch dataset. */
  readonly copySecuredRows?: boolean;
  readonly listener?: RunListener;
  readonly signal?: AbortSignal;
}

const NO_FINDINGS: Findings = { results: [], tables: [], leftOut: [], notes: [] };
const NO_CHANGES = { tests: [], changes: [], changedFixtures: [], downstream: [] };

const unableToWrite = (warehouse: Warehouse): Warehouse => fenced(warehouse, () => false);

/** Checks and tests the project as it is on disk, and shows what it does differently from the base commit's. */
export async function reviewProject(projectFolder: string, options: ReviewOptions): Promise<Review> {
  const compilation = compileProject(diskFiles(projectFolder), options);
  if (compilation.diagnostics.some(({ code }) => code === "no-project" || code === "unknown-environment"))
    throw new UserError(compilation.diagnostics);
  const engine = chooseEngine({ ...options, projectFolder, settings: compilation.settings });
  // What a review does not build, it reads, and an environment that defers has only some of the tables.
  const deferTo = CAPABILITIES[engine].holdsProduction && compilation.settings.environment?.deferTo;
  const reviewed = deferTo ? compileProject(diskFiles(projectFolder), { ...options, env: deferTo.name }) : compilation;
  const head: Version = { ...reviewed, folder: realpathSync(projectFolder) };
  const repository = findRepository(projectFolder);
  const { notes: historyNotes, ...commit } = findBaseCommit(repository, options.base);
  const compiles = !head.diagnostics.some(isError);
  const about = { base: commit, projectPath: repository.projectPath, engine, compiles };
  if (!compiles) return { ...about, ...NO_FINDINGS, ...NO_CHANGES, diagnostics: head.diagnostics };

  const sources = await readSources(head.graph, head.folder);
  const check = withInference(new Checker(head, sources).checkAll({ lineage: true, lint: true }), {
    compilation: head,
    sources,
  });
  const { holdsProduction, readsFixtures } = CAPABILITIES[engine];
  const within = holdsProduction ? unableToWrite : undefined;
  const tests = await runUnitTests(head, { ...options, engine, projectFolder: head.folder, within });

  return withTemporaryFolder("ci", async (scratchFolder) => {
    const checkout = checkOutBase(repository, commit.commit, scratchFolder);
    const { base, note } = compileBase(checkout, head, options);
    const changes = await findChanges({ base, head });
    const fixtures = readsFixtures && !note ? await changedFixtures({ base, head }) : [];
    const isIdle = fixtures.length === 0 && changes.every(({ cause }) => cause === "notes");
    const scope = isIdle ? undefined : findScope({ base, head }, changes, fixtures);
    const hasSameSources = fixtures.length === 0 && changes.every(({ action }) => action.kind !== "load");
    const findings = scope
      ? await examine(scope, {
          ...options,
          engine,
          scratchFolder,
          check,
          baseSources: hasSameSources ? sources : undefined,
        })
      : NO_FINDINGS;
    const changed = new Set(changes.filter(({ cause }) => cause !== "notes").map(({ action }) => action));
    return {
      ...about,
      ...findings,
      diagnostics: (options.warnError ? warningsAsErrors(check.diagnostics) : check.diagnostics).filter(
        ({ severity }) => severity !== "note",
      ),
      tests,
      changes,
      changedFixtures: fixtures,
      downstream: scope?.head.actions.filter((action) => !changed.has(action)) ?? [],
      notes: [...historyNotes, ...(note ? [note] : checkout.notes), ...findings.notes],
    };
  });
}

interface Examination extends ReviewOptions {
  readonly engine: Engine;
  readonly scratchFolder: string;
  readonly check: ProjectCheck;
  /** If known, which spares reading the data files again. */
  readonly baseSources?: Sources;
}

async function examine(scope: Scope, examination: Examination): Promise<Findings> {
  const { engine, check, baseSources, showRows = !CAPABILITIES[engine].rowsArePrivate } = examination;
  if (scope.head.actions.length + scope.base.actions.length === 0) return NO_FINDINGS;
  const checkBase = async (): Promise<ColumnFacts> => {
    const { version, links } = scope.base;
    const sources = baseSources ?? (await readSources(version.graph, version.folder));
    return new ColumnFacts(links, new Checker(version, sources).checkAll({ lineage: true }));
  };
  let baseFacts: Promise<ColumnFacts> | undefined;
  const facts = { head: new ColumnFacts(scope.head.links, check), base: () => (baseFacts ??= checkBase()) };
  const request = { ...examination, scope, showRows };
  return withCiEnvironment(request, (environment) => buildAndCompare(environment, request, facts));
}

async function buildAndCompare(
  environment: CiEnvironment,
  request: BuildRequest,
  facts: Builds["facts"],
): Promise<Findings> {
  const { scope, showRows, signal, listener } = request;
  const build = async (place: SideEnvironment): Promise<BuiltSide> => {
    const { side } = place;
    return { ...place, results: await place.run(side.actions, side === scope.head ? listener : undefined) };
  };
  const head = await build(environment.head);
  const base = await build(environment.base);
  const rerun = environment.rerun && (await build(environment.rerun));

  const interrupt = (): void => environment.warehouse.interrupt();
  signal?.addEventListener("abort", interrupt);
  const builds = { environment, head, base, rerun, facts, showRows, signal };
  const { results, tables, notes } = await compareTables(builds)
    .then((compared) => tryIncrements(builds, compared))
    .finally(() => signal?.removeEventListener("abort", interrupt));

  const needed = scope.head.links.upstreamOf(scope.head.actions);
  const { bytesBilled, notices } = await environment.warehouse.settle();
  return {
    results: [...environment.shared.filter(({ action }) => needed.has(action)), ...results],
    tables,
    leftOut: head.leftOut,
    bytesBilled,
    notes: [...notes, ...notices],
  };
}
