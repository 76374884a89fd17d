// The workbench behind `sqlxc explore`. A recipe is SQL: its steps are the pipe operators of an ordinary .sqlx file. The
// browser holds the steps that are being worked on, and sends them with each request. Here they are put into the file's
// text, and the project is compiled with that text laid over the disk, so that a preview runs the SQL that a run will.
//
// Only `save` writes a file, and only `run` changes a table. Requests take turns, and between them no warehouse is open.

import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { isError, UserError } from "../../base/diagnostic.js";
import { sliceSql, type Sql } from "../../base/sql.js";
import { fullName } from "../../base/table-name.js";
import { counted } from "../../base/wording.js";
import type { ActionReport, RunReport } from "../../commands/run/json.js";
import { compileProject, type Compilation, type CompileOptions } from "../../dataform/compile.js";
import { diskFiles } from "../../dataform/project/disk.js";
import { overlayFiles, readSource, type ProjectFiles } from "../../dataform/project/files.js";
import { SETTINGS_FILES } from "../../dataform/project/layout.js";
import { formatFile } from "../../format/index.js";
import { fold } from "../../googlesql/analysis/names.js";
import { capabilitiesOf } from "../../warehouse/index.js";
import type { Api, Choice, Opened, Preview, Recipe, RunLine, Step, View } from "./api.js";
import { summariseColumn } from "./column-summary.js";
import { previewAssertion, previewStep } from "./preview.js";
import { Reader, type Inputs, type ReaderRequest, type RowSource } from "./reader.js";
import { readAssertions, writeAssertions } from "./recipe-assertions.js";
import { isOneStep, readRecipeFile, writeRecipeFile } from "./recipe-file.js";
import { describeQuery, orProblem, problemOf, viewOf, type Queried } from "./rows.js";
import { saveFiles } from "./save.js";
import { findSubject, listChoices, loadText, pathFor, type FileOptions, type Subject } from "./subject.js";

const MOST_ROWS = 1000;
/** Lets a data file be looked at outside any project. */
const STAND_IN_SETTINGS = "defaultProject: local\ndefaultDataset: explored\ndefaultLocation: US\n";

export interface WorkbenchRequest extends ReaderRequest {
  readonly compileOptions?: CompileOptions;
  readonly fileOptions?: FileOptions;
  /** Builds these actions, as `sqlxc run --actions` does. */
  readonly run: (actions: readonly string[]) => Promise<RunReport>;
}

type Asked<Name extends keyof Api> = Parameters<Api[Name]>[0];
type Answer<Name extends keyof Api> = ReturnType<Api[Name]>;

type Compiled = Queried & Inputs;

export class Workbench implements Api {
  private readonly subjects = new Map<string, Subject>();
  private readonly inTurn = pLimit(1);
  private readonly reader: Reader;
  private readonly disk: ProjectFiles;
  private readonly compileOptions: CompileOptions;

  constructor(private readonly request: WorkbenchRequest) {
    this.reader = new Reader(request);
    this.disk = diskFiles(request.projectFolder);
    // The project's own logging would be repeated at each click.
    this.compileOptions = { ...request.compileOptions, log: undefined, cache: new Map() };
  }

  async choices(): Promise<Choice[]> {
    return listChoices({ files: this.disk, compilation: this.compileWith({}) });
  }

  async open({ subject: named }: Asked<"open">): Promise<Opened> {
    const project = { files: this.disk, compilation: this.compileWith({}) };
    const found = findSubject(named, project, this.request.fileOptions ?? {});
    this.reader.forget();
    const { subject, notices } = await this.read(found, [], undefined, (rows, compiled) =>
      settle(found, rows, compiled),
    );
    const { isBilled, title } = capabilitiesOf({ ...this.request, settings: project.compilation.settings });
    const billed = isBilled && !subject.load ? [`Each click runs queries on ${title}, which are billed.`] : [];
    const id = randomUUID();
    this.subjects.set(id, subject);
    return this.opened(id, [...notices, ...billed]);
  }

  async view({ id, recipe, applied, limit }: Asked<"view">, signal?: AbortSignal): Promise<View> {
    const subject = this.subjectOf(id);
    const wanted = { assertions: recipe.assertions, applied, limit: Math.min(limit, MOST_ROWS), ownFile: subject.path };
    return this.read(subject, recipe.steps, signal, (rows, compiled) => viewOf(rows, compiled, wanted));
  }

  async summarise({ id, steps, columns }: Asked<"summarise">, signal?: AbortSignal): Answer<"summarise"> {
    const subject = this.subjectOf(id);
    return this.read(subject, steps, signal, async (rows, compiled) => {
      const query = wholeQuery(compiled);
      const { columns: fields } = await describeQuery(rows, query);
      const summarise = async (name: string): Promise<Awaited<Answer<"summarise">>[number]> => {
        const field = fields.find((one) => one.name === name);
        if (!field) return { problem: { message: "The column needs a name of its own." } };
        return orProblem(() => summariseColumn(rows, query, field), subject.path);
      };
      return Promise.all(columns.map(summarise));
    });
  }

  async preview({ id, steps, assertion }: Asked<"preview">, signal?: AbortSignal): Promise<Preview> {
    return this.read(this.subjectOf(id), steps, signal, (rows, compiled) => {
      const query = wholeQuery(compiled);
      if (assertion) return previewAssertion(rows, query, assertion);
      return previewStep(rows, compiled.queries.at(-2) ?? query, query);
    });
  }

  async text({ id, recipe }: Asked<"text">): Promise<string> {
    return textOf(this.subjectOf(id), recipe);
  }

  async save({ id, recipe, name }: Asked<"save">): Promise<Opened> {
    const subject = this.subjectOf(id);
    if (!this.isProject()) {
      const message = "Nothing was saved, as this folder holds no project.";
      throw new UserError({ code: "no-project", message, hint: "Run sqlxc init . in it, and save again." });
    }
    const isSame = name === subject.name;
    if (!isSame && !/^[a-z_]\w{0,199}$/i.test(name)) {
      const hint = "Use letters, digits and _, and start with a letter.";
      throw new UserError({ code: "not-a-recipe", message: `"${name}" can't be the table's name.`, hint });
    }
    const [path, text] = [isSame ? subject.path : pathFor(name), await textOf(subject, recipe)];
    const { load } = subject;
    const changes = [
      ...(load ? [{ path: load.path, text: (await formatFile({ path: load.path, text: loadText(load) })).text }] : []),
      { path, text, was: isSame ? subject.saved : undefined },
    ];
    const texts = Object.fromEntries(changes.map((change) => [change.path, change.text]));
    const source = readSource(overlayFiles(this.disk, texts), path);
    const file = source && readRecipeFile(source);
    if (!file || path === load?.path) throw notARecipe(path);
    // A file that does not compile would stop every command in the project.
    this.compileWith(texts);
    saveFiles(changes, this.disk.root);
    this.subjects.set(id, { ...subject, name, path, saved: text, file, load: undefined });
    return this.opened(id, []);
  }

  async run({ id }: Asked<"run">): Answer<"run"> {
    const subject = this.subjectOf(id);
    if (subject.saved === undefined || this.isFileChanged(subject)) {
      const message = `${subject.path} does not hold the recipe that is shown, so nothing was run.`;
      throw new UserError({ code: "file-changed", message, hint: "Save the recipe, or reload to see the file." });
    }
    // The rows that were shown are those that are built on: a file that was read in memory is loaded first.
    const actions = await this.read(subject, subject.file.steps, undefined, async ({ isOfFiles }, { action, tables }) =>
      [...(isOfFiles ? tables : []), action].map(({ target }) => fullName(target)),
    );
    const report = await this.inTurn(() => this.request.run(actions));
    this.reader.forget();
    return { ok: report.ok, lines: report.actions.map(runLine) };
  }

  async status({ id }: Asked<"status">): Answer<"status"> {
    return { isFileChanged: this.isFileChanged(this.subjectOf(id)), data: this.reader.version() };
  }

  close(): Promise<void> {
    return this.inTurn(() => this.reader.close());
  }

  private isFileChanged({ path, saved }: Subject): boolean {
    return saved !== undefined && this.disk.read(path) !== saved;
  }

  private isProject(): boolean {
    return SETTINGS_FILES.some((path) => this.disk.read(path) !== undefined);
  }

  private subjectOf(id: string): Subject {
    const subject = this.subjects.get(id);
    if (subject) return subject;
    throw new UserError({ code: "not-a-recipe", message: "The recipe is not open.", hint: "Reload the page." });
  }

  private opened(id: string, notices: readonly string[]): Opened {
    const subject = this.subjectOf(id);
    const { name, path, source, file, saved } = subject;
    const recipe = { steps: file.steps, assertions: readAssertions(writeRecipeFile(file).text) };
    const stored = saved === undefined ? undefined : { path, subject: `${this.disk.root}/${path}` };
    return { id, name, source, saved: stored, recipe, notices };
  }

  private read<T>(
    subject: Subject,
    steps: readonly Step[],
    signal: AbortSignal | undefined,
    work: (rows: RowSource, compiled: Compiled) => Promise<T>,
  ): Promise<T> {
    return this.inTurn(async () => {
      if (signal?.aborted) throw new UserError({ code: "interrupted", message: "The page no longer wants this." });
      const compiled = this.compile(subject, steps);
      try {
        return await this.reader.read(compiled, signal, (rows) => work(rows, compiled));
      } catch (error) {
        throw error instanceof UserError ? withoutPlacesIn(subject.path, error) : error;
      }
    });
  }

  private compileWith(texts: Readonly<Record<string, string>>): Compilation {
    const settings = this.isProject() ? {} : { [SETTINGS_FILES[0] ?? ""]: STAND_IN_SETTINGS };
    const compilation = compileProject(overlayFiles(this.disk, { ...settings, ...texts }), this.compileOptions);
    if (compilation.diagnostics.some(isError)) throw new UserError(compilation.diagnostics);
    return compilation;
  }

  /** Compiles as many of the steps as do compile. */
  private compile(subject: Subject, steps: readonly Step[]): Compiled {
    const { path, load, file, prefersFiles } = subject;
    try {
      requireWholeSteps(steps);
      const { text, ranges } = writeRecipeFile({ ...file, steps });
      const compilation = this.compileWith({ ...(load && { [load.path]: loadText(load) }), [path]: text });
      const action = compilation.graph.actions.find(({ place, kind }) => place.file === path && kind !== "assertion");
      if (action?.kind !== "table" && action?.kind !== "view") throw notARecipe(path);
      const queries = [file.before.length, ...ranges.map(({ end }) => end)].map((end) => upTo(action.body.query, end));
      const tables = compilation.graph.dependenciesOf(action).filter(({ kind }) => kind !== "assertion");
      return { compilation, action, queries, tables, prefersFiles };
    } catch (error) {
      if (!(error instanceof UserError) || steps.length === 0) throw error;
      const shorter = this.compile(subject, steps.slice(0, -1));
      return { ...shorter, problem: shorter.problem ?? error };
    }
  }
}

const notARecipe = (path: string): UserError =>
  new UserError({
    code: "not-a-recipe",
    message: `${path} can't hold this recipe.`,
    hint: "Give the table another name.",
  });

const withoutPlacesIn = (path: string, { diagnostics }: UserError): UserError =>
  new UserError(diagnostics.map((one) => (one.place?.file === path ? { ...one, place: undefined } : one)));

function requireWholeSteps(steps: readonly Step[]): void {
  if (steps.every(isOneStep)) return;
  throw new UserError({
    code: "not-a-recipe",
    message: "This is not one whole step.",
    hint: "Close each bracket, quote and comment, and leave out ; and |>.",
  });
}

function wholeQuery({ queries, problem }: Queried): Sql {
  const query = queries.at(-1);
  if (problem || !query) throw problem ?? new Error("A recipe has no source.");
  return query;
}

/** The part of a file's compiled query that comes from the file's text before `offset`. */
function upTo(query: Sql, offset: number): Sql {
  for (const origin of query.origins) {
    if (!("range" in origin) || !origin.verbatim || origin.range.start > offset || origin.range.end <= offset) continue;
    return sliceSql(query, { start: 0, end: origin.offset + offset - origin.range.start });
  }
  return query;
}

async function textOf({ file, path, saved }: Subject, { steps, assertions }: Recipe): Promise<string> {
  requireWholeSteps(steps);
  const written = writeAssertions(writeRecipeFile({ ...file, steps }).text, assertions);
  const { text } = await formatFile({ path, text: written });
  return saved?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

/** Finishes a new recipe once its source's columns are known, and says what the user should know of them. */
async function settle(
  found: Subject,
  rows: RowSource,
  compiled: Compiled,
): Promise<{ subject: Subject; notices: string[] }> {
  const { columns } = await describeQuery(rows, wholeQuery(compiled));
  let { file, load } = found;
  // A column that bears its table's name would mean the whole row, unless the table goes by another.
  const tableNames = compiled.tables.map(({ target }) => fold(target.name));
  if (found.saved === undefined && columns.some(({ name }) => tableNames.includes(fold(name)))) {
    file = { ...file, before: `${file.before} AS source_rows` };
  }
  // A run would stop at a doubt, unless the load declares that the column is text.
  if (load && rows.doubts.length > 0) {
    const texts = columns.filter(({ type }) => type.kind === "STRING").map(({ name }) => [name, "STRING"]);
    load = { ...load, config: { ...load.config, fields: Object.fromEntries(texts) as unknown } };
  }
  const notices = [
    ...(rows.isSample ? ["Synthetic sample. These rows are made up."] : []),
    ...rows.doubts.map(({ message }) => `${message} It is read as text until you change its type.`),
  ];
  return { subject: { ...found, file, load }, notices };
}

function runLine({ name, status, rows, failingRows, diagnostics }: ActionReport): RunLine {
  const detail = failingRows?.count
    ? counted(failingRows.count, "failing row")
    : rows === undefined
      ? undefined
      : counted(rows, "row");
  return { name, status, detail, problems: diagnostics.filter(isError).map((one) => problemOf(new UserError([one]))) };
}
