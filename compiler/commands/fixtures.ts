import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { InferredTable } from "../analysis/infer/index.js";
import { getOrAdd } from "../base/maps.js";
import { shortName } from "../base/table-name.js";
import { counted } from "../base/wording.js";
import { FIXTURES_FOLDER } from "../base/work-folder.js";
import { SHARD_SUFFIX } from "../load/find-fixtures.js";
import { rowsFile, schemaFile } from "../synthetic/files.js";
import type { MadeUpTable } from "../synthetic/index.js";
import { fixturesOf, makeUpSources, type ProjectVersion } from "../synthetic/sources.js";
import { printable } from "../terminal/text.js";

export interface WrittenFixture {
  /** `dataset.table`. A wildcard's ends in `*`. */
  readonly name: string;
  /** `kept` leaves alone what is there already. */
  readonly status: "written" | "kept";
  /** From the project's folder. */
  readonly files: readonly string[];
  readonly columns: number;
  readonly rows?: number;
}

/** Writes what is inferred of each source into the project's fixtures. No file that exists is ever replaced. */
export async function writeInferredFixtures(project: ProjectVersion, rowCount?: number): Promise<WrittenFixture[]> {
  const { inference, tables } = await makeUpSources(project, { rowCount });
  const madeUp = new Map<InferredTable, MadeUpTable[]>();
  for (const made of tables) getOrAdd(madeUp, made.source, () => []).push(made);
  const sources = inference.tables
    .filter(({ isReadEarly, isCreatedEmpty }) => !isReadEarly && !isCreatedEmpty)
    .map((source) => ({ source, existing: fixturesOf(source.table, project.folder) }))
    .filter(({ source, existing }) => madeUp.has(source) || existing.length > 0);

  return sources.map(({ source, existing }): WrittenFixture => {
    const shards = madeUp.get(source) ?? [];
    const withRows = rowCount === undefined ? [] : shards;
    // Shards whose names end in a date share one schema, which has to lie beside one that has rows.
    const needSchema = withRows.length > 0 || existing.length === 0 ? shards : [];
    const withSchema = needSchema.filter(
      ({ table }, index) => index === 0 || (withRows.length > 0 && !SHARD_SUFFIX.test(table.name)),
    );
    const files = [...withSchema.map(schemaFile), ...withRows.map(rowsFile)]
      .map(({ path, text }) => ({ path: `${FIXTURES_FOLDER}/${path}`, text }))
      .filter(({ path, text }) => writeNew(join(project.folder, path), text));
    return {
      name: shortName(source.table),
      status: files.length > 0 ? "written" : "kept",
      files: files.map(({ path }) => path),
      columns: source.columns.length,
      rows: withRows.length > 0 ? withRows.reduce((sum, { rows }) => sum + rows.length, 0) : undefined,
    };
  });
}

/** False if there is such a file already. */
function writeNew(path: string, text: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}

export function formatWrittenFixtures(fixtures: readonly WrittenFixture[]): string[] {
  if (fixtures.length === 0) return ["The project reads no table from outside, so there is nothing to write."];
  const lines = fixtures.map(({ name, status, files, columns, rows }) => {
    if (status === "kept") return printable(`kept  ${name}: it has a fixture`);
    const more = files.length > 2 ? ` and ${counted(files.length - 2, "more file")}` : "";
    const held = counted(columns, "column") + (rows === undefined ? "" : ` and ${counted(rows, "made-up row")}`);
    return printable(`wrote ${name}: ${held}, in ${files.slice(0, 2).join(", ")}${more}`);
  });
  const advice =
    "What was written is guessed from the project's SQL. Correct it, since check now takes it for the truth.";
  return fixtures.some(({ status }) => status === "written") ? [...lines, "", advice] : lines;
}
