import { statSync } from "node:fs";
import pLimit from "p-limit";
import { isError, UserError, type Diagnostic } from "../base/diagnostic.js";
import { hashOf } from "../base/hash.js";
import { formatPlace } from "../base/source.js";
import type { Compilation } from "../dataform/compile.js";
import { lastRunFile } from "../run/last-run.js";
import { warehouseFileOf } from "../warehouse/index.js";
import { readFacts, type Facts } from "./facts.js";
import { gatherPage, type PageRequest } from "./gather.js";
import { renderPage } from "./html.js";

const NO_FACTS: Facts = { actions: new Map(), profiles: new Map() };

interface LatestReading {
  /** Of the warehouse, and of what the project wants from it. */
  readonly state: string;
  /** After errors, those of the reading before. */
  readonly facts: Facts;
  readonly errors: readonly Diagnostic[];
}

export interface PageVersion {
  readonly version: string;
  readonly html: string;
}

/**
 * A page that follows its project. It is made again only when someone asks for it, and opens the warehouse only when
 * that has changed or there is something new to read in it, so that it seldom stands in a run's way.
 */
export class LivePage {
  private readonly startedAt = Date.now();
  private compiles = 0;
  private compileErrors: readonly Diagnostic[] = [];
  private read: LatestReading = { state: "", facts: NO_FACTS, errors: [] };
  private page?: PageVersion;
  private readonly inTurn = pLimit(1);

  constructor(
    private compilation: Compilation,
    private readonly request: Omit<PageRequest, "settings">,
  ) {}

  /** While the project does not compile, the page keeps its last sound state and lists the errors. */
  update(compilation: Compilation): void {
    this.compiles++;
    this.compileErrors = compilation.diagnostics.filter(isError);
    if (this.compileErrors.length === 0) this.compilation = compilation;
  }

  current(): Promise<PageVersion> {
    return this.inTurn(() => this.refresh());
  }

  private async refresh(): Promise<PageVersion> {
    const { compilation, compiles, compileErrors } = this;
    const request = { ...this.request, settings: compilation.settings };
    await this.refreshFacts(compilation, request);
    const problems = [...compileErrors, ...this.read.errors].map(({ place, message }) =>
      place ? `${formatPlace(place)}: ${message}` : message,
    );
    const version = hashOf([this.startedAt, compiles, this.read.state, problems]);
    if (this.page?.version === version) return this.page;
    const data = await gatherPage(compilation, this.read.facts, request);
    return (this.page = { version, html: renderPage({ ...data, live: { version, problems } }) });
  }

  private async refreshFacts({ graph }: Compilation, request: PageRequest): Promise<void> {
    const wanted = graph.actions.map(({ target, charts }) => [target, charts?.map((one) => ({ ...one, place: null }))]);
    const state = hashOf([wanted, warehouseFiles(request).map(modifiedAt)]);
    if (state === this.read.state) return;
    const { facts } = this.read;
    try {
      this.read = { state, facts: await readFacts(graph, { ...request, givesWay: true }, facts), errors: [] };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const errors = error.diagnostics;
      // While a run holds the warehouse, the facts that there are will do, and the next request tries again.
      if (errors[0]?.code !== "warehouse-in-use") this.read = { state, facts, errors };
      else if (facts === NO_FACTS) this.read = { state: "", facts, errors };
    }
  }
}

/** The files whose change tells that the warehouse has changed. */
function warehouseFiles(request: PageRequest): (string | undefined)[] {
  return [lastRunFile(request), warehouseFileOf(request)];
}

function modifiedAt(file: string | undefined): number | undefined {
  return file === undefined ? undefined : statSync(file, { throwIfNoEntry: false })?.mtimeMs;
}
