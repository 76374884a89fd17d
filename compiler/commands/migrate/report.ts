import type { Diagnostic } from "../../base/diagnostic.js";
import { suggest } from "../../base/suggest.js";
import { shortName } from "../../base/table-name.js";
import { counted } from "../../base/wording.js";
import { colours, printable } from "../../terminal/text.js";
import type { Migration } from "./index.js";
import type { TableChange } from "./table-change.js";

export interface MigrationReport {
  /** False if the migration is refused. */
  readonly ok: boolean;
  readonly applied: boolean;
  readonly datasets: readonly { readonly name: string; readonly project?: string; readonly location?: string }[];
  readonly tables: readonly ({ readonly name: string } & Pick<
    TableChange,
    "method" | "changes" | "losses" | "statements"
  >)[];
  readonly drops: readonly string[];
  /** For each dropped table that holds rows which no run could make again, what is lost. */
  readonly dropLosses: Readonly<Record<string, readonly string[]>>;
  readonly leftovers: readonly string[];
  readonly unbuilt: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

export function migrationReport(migration: Migration, applied: boolean): MigrationReport {
  return {
    ok: migration.refusals.length === 0,
    applied,
    datasets: migration.datasets.map(({ name: { project, dataset }, location }) => ({
      name: dataset,
      project,
      location,
    })),
    tables: migration.tables.map(({ action, method, changes, losses, statements }) => ({
      name: shortName(action.target),
      method,
      changes,
      losses,
      statements,
    })),
    drops: migration.drops.map(({ table }) => shortName(table)),
    dropLosses: Object.fromEntries(
      migration.drops.flatMap(({ table, losses }) => (losses.length > 0 ? [[shortName(table), losses]] : [])),
    ),
    leftovers: migration.leftovers.map(shortName),
    unbuilt: migration.unbuilt.map(({ target }) => shortName(target)),
    diagnostics: migration.refusals,
  };
}

const INDENT = "    ";
const MOST_UNBUILT_NAMED = 5;

const formatLoss = (loss: string): string => INDENT + colours.red(`loses ${printable(loss)}`);

export function formatChanges({ datasets, tables, drops }: Migration): string[] {
  return [
    ...datasets.map(
      ({ name, location }) =>
        `${colours.green("create")} dataset ${printable(name.dataset)}${location ? ` in ${printable(location)}` : ""}`,
    ),
    ...tables.flatMap(({ action, method, changes, losses }) => [
      `${(method === "create" ? colours.green : colours.yellow)(method)} table ${printable(shortName(action.target))}`,
      ...changes.map((change) => INDENT + printable(change)),
      ...losses.map(formatLoss),
    ]),
    ...drops.flatMap(({ table, losses }) => [
      `${colours.red("drop")} ${printable(shortName(table))}`,
      ...losses.map(formatLoss),
    ]),
  ];
}

export function formatOutcome(migration: Migration, applied: boolean): string[] {
  const { datasets, tables, drops, leftovers, unbuilt } = migration;
  const count = datasets.length + tables.length + drops.length;
  const lines = count === 0 ? ["Nothing to migrate."] : ["", outcomeOf(migration, counted(count, "change"), applied)];
  if (unbuilt.length > 0) {
    const names = unbuilt.map(({ target }) => printable(shortName(target)));
    lines.push(
      `Left for ${suggest("run")} to build: ${names.length > MOST_UNBUILT_NAMED ? counted(names.length, "table") : names.join(", ")}.`,
    );
  }
  if (leftovers.length > 0) {
    lines.push("", "The project does not define these tables. Each stays unless it is named with --drop:");
    lines.push(...leftovers.map((table) => INDENT + printable(shortName(table))));
  }
  return lines;
}

function outcomeOf({ refusals }: Migration, changes: string, applied: boolean): string {
  if (applied) return `Made ${changes}.`;
  return refusals.length > 0
    ? "Nothing was changed, as data would be lost."
    : `${changes} to make. To apply, run the same command without --plan.`;
}
