import { resolve } from "node:path";
import { Guesses, inferProject } from "../analysis/guesses.js";
import { Checker, CheckMemory, readSources, type Sources } from "../analysis/index.js";
import type { Inference } from "../analysis/infer/index.js";
import type { Diagnostic } from "../base/diagnostic.js";
import { FIXTURES_FOLDER } from "../base/work-folder.js";
import type { Compilation, CompileOptions } from "../dataform/compile.js";
import { diskFiles } from "../dataform/project/disk.js";
import { overlayFiles, rememberFiles, type ProjectFiles, type RememberedFiles } from "../dataform/project/files.js";
import { isSqlx } from "../dataform/project/layout.js";
import { watchFolder } from "../dataform/project/watch.js";
import type { Graph } from "../model/graph.js";
import { Compiler, Snapshot } from "./snapshot.js";

/** After a pause this long, a whole compile confirms what was compiled file by file. */
const PAUSE_MS = 1000;
/** An inference that takes longer than this is not redone at each whole compile, but only after a long pause. */
const QUICK_INFERENCE_MS = 100;
/** That pause is this many times as long as the inference took. */
const LONG_PAUSE_FACTOR = 5;
/** Each patched file keeps the sandbox that it was compiled in. */
const MOST_PATCHED_FILES = 32;
/** Packages are not watched, but this changes when they do. */
const PACKAGES_FILE = "package-lock.json";

export interface ProjectEvents {
  /** `current` would now give a newer snapshot. */
  changed(): void;
  warn(problem: Diagnostic): void;
}

/** One project, as its files on disk and the editor's buffers change. */
export class Project {
  private readonly disk: RememberedFiles;
  private readonly compiler: Compiler;
  private readonly data: DataFiles;
  private readonly memory = new CheckMemory();
  private readonly guessMemory = new CheckMemory();
  /** It reads the whole project, so it is not redone for each key. `costMs` is how long it took. */
  private inference?: { readonly result: Inference; readonly costMs: number };
  private longPause?: NodeJS.Timeout;
  private readonly buffers = new Map<string, string>();

  private readonly edited = new Set<string>();
  private readonly patched = new Set<string>();
  private needsWholeCompile = false;
  private pause?: NodeJS.Timeout;

  private snapshot?: Snapshot;
  /** Updates take turns, and the first waits until no change on disk can be missed. */
  private turn: Promise<unknown>;

  constructor(
    readonly root: string,
    options: CompileOptions,
    private readonly events: ProjectEvents,
  ) {
    this.disk = rememberFiles(diskFiles(root));
    this.compiler = new Compiler(options);
    this.data = new DataFiles(root);
    this.turn = watchFolder(root, (path) => this.touch(path), events.warn);
  }

  /** Without text, the file is again as it is on disk. */
  setBuffer(path: string, text: string | undefined): void {
    if (text === undefined) this.buffers.delete(path);
    else this.buffers.set(path, text);
    this.edited.add(path);
    this.events.changed();
  }

  /** The project with every change so far. */
  current(): Promise<Snapshot> {
    const updated = this.turn.then(() => this.update());
    this.turn = updated.catch(() => undefined);
    return updated;
  }

  private touch(path: string): void {
    const differs = this.disk.refresh([path]) && !this.buffers.has(path);
    const isData = this.data.forget(path);
    if (!differs && !isData && path !== PACKAGES_FILE) return;
    this.edited.add(path);
    this.events.changed();
  }

  private async update(): Promise<Snapshot> {
    if (this.snapshot && this.edited.size === 0 && !this.needsWholeCompile) return this.snapshot;
    const files = overlayFiles(this.disk, Object.fromEntries(this.buffers));
    const compilation = this.compile(files);
    this.memory.keepOnly(compilation.defined);
    this.guessMemory.keepOnly(compilation.defined);
    const sources = await this.data.sourcesOf(compilation.graph);
    const checker = new Checker(compilation, sources, this.memory);
    const infer = (): Inference => this.infer(compilation, sources);
    const guesses = new Guesses(compilation, sources, { infer, memory: this.guessMemory, includeDisabled: true });
    return (this.snapshot = new Snapshot(files, compilation, { checker, guesses, infer, compiler: this.compiler }));
  }

  private infer(compilation: Compilation, sources: Sources): Inference {
    const start = performance.now();
    this.inference ??= { result: inferProject(compilation, sources), costMs: performance.now() - start };
    return this.inference.result;
  }

  private compileAgain(): void {
    this.needsWholeCompile = true;
    this.events.changed();
  }

  private compile(files: ProjectFiles): Compilation {
    const paths = [...this.edited];
    this.edited.clear();
    this.compiler.noteChanges(paths);
    clearTimeout(this.pause);
    const inferenceMs = this.inference?.costMs ?? 0;
    if (paths.length > 0 && inferenceMs > QUICK_INFERENCE_MS) {
      clearTimeout(this.longPause);
      this.longPause = setTimeout(
        () => {
          this.inference = undefined;
          this.compileAgain();
        },
        PAUSE_MS + LONG_PAUSE_FACTOR * inferenceMs,
      );
    }

    const patched = this.needsWholeCompile ? undefined : this.patch(paths, files);
    this.needsWholeCompile = false;
    if (!patched) {
      this.patched.clear();
      if (inferenceMs <= QUICK_INFERENCE_MS) this.inference = undefined;
      return this.compiler.whole(files);
    }
    this.pause = setTimeout(() => this.compileAgain(), PAUSE_MS);
    return patched;
  }

  private patch(paths: readonly string[], files: ProjectFiles): Compilation | undefined {
    for (const path of paths) this.patched.add(path);
    if (this.patched.size > MOST_PATCHED_FILES || !paths.every(isSqlx)) return undefined;
    let compilation = this.snapshot?.compilation;
    for (const path of paths) compilation &&= this.compiler.patched(path, files, compilation);
    return compilation;
  }
}

const FROM_FIRST_WILDCARD = /[*?[{(!].*/s;

/** The columns of a project's fixtures and loads. Reading them takes long, so it waits for a change to one of them. */
class DataFiles {
  private known?: { readonly loads: string; readonly sources: Promise<Sources> };
  /** What the location of a data file may start with. */
  private prefixes: readonly string[] = [];

  constructor(private readonly root: string) {}

  sourcesOf(graph: Graph): Promise<Sources> {
    const actions = graph.actions.filter((action) => action.kind === "load");
    const loads = JSON.stringify(
      actions.map(({ target, source, place, disabled }) => [target, source, place.file, place.line, disabled]),
    );
    if (this.known?.loads !== loads) {
      const patterns = [
        FIXTURES_FOLDER,
        ...actions.flatMap(({ source }) => [source.from, source.orFrom ?? source.from]),
      ];
      this.prefixes = patterns.map((pattern) => resolve(this.root, pattern.replace(FROM_FIRST_WILDCARD, "")));
      this.known = { loads, sources: readSources(graph, this.root) };
    }
    return this.known.sources;
  }

  /** Hears that a file has changed. True if it may be one of those that were read. */
  forget(path: string): boolean {
    const location = resolve(this.root, path);
    const isData = this.prefixes.some((prefix) => location.startsWith(prefix));
    if (isData) this.known = undefined;
    return isData;
  }
}
