import { counted } from "../../base/counts.js";
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { didYouMean } from "../../base/validate.js";
import type { Compilation } from "../../dataform/compile.js";
import { buildsTable, type Action } from "../../model/action.js";
import { selectActions, type Selection } from "../../model/select.js";
import { missingDatasets, surveyDatasets, type NewDataset } from "../../run/source.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import { findLeftovers, type Naming } from "./leftovers.js";
import { planChange, planCreation, type KeptAction, type TableChange } from "./table-change.js";

export interface MigrationOptions extends Selection, Pick<Naming, "overrides"> {
  /** The tables that may lose rows or columns. */
  readonly allowDataLoss?: readonly string[];
  /** The tables to drop, of those that the project does not define. */
  readonly drop?: readonly string[];
}

/** A table that the project does not define, and that `--drop` names. */
export interface Drop {
  readonly table: TableName;
  /** Rows that no run could make again, completing "This loses ...". */
  readonly losses: readonly string[];
  readonly isProtected: boolean;
}

export interface Migration {
  readonly datasets: readonly NewDataset[];
  readonly tables: readonly TableChange[];
  readonly drops: readonly Drop[];
  /** Tables that the project does not define, and that stay. */
  readonly leftovers: readonly TableName[];
  /** Missing tables that are a run's to build: made empty now, they would show their readers a wrong answer. */
  readonly unbuilt: readonly Action[];
  /** With any of these, nothing may be applied. */
  readonly refusals: readonly Diagnostic[];
}

/** Compares the warehouse with what the project declares, and changes nothing. */
export async function planMigration(
  { graph, settings }: Compilation,
  warehouse: Warehouse,
  options: MigrationOptions,
): Promise<Migration> {
  const chosen = new Set(selectActions(graph, options).filter(({ disabled }) => !disabled));
  const datasets = await surveyDatasets(graph.actions, warehouse);
  const used = datasets.filter(({ actions }) => actions.some((action) => chosen.has(action)));
  const newDatasets = missingDatasets(used, settings.defaultLocation);
  const leftovers = await findLeftovers({ graph, settings, overrides: options.overrides }, datasets, warehouse);
  const named = tablesNamed(
    options.drop,
    leftovers,
    "--drop takes only a table that the project does not define, of those that migrate lists",
  );
  const drops = await Promise.all(named.map((table) => planDrop(table, warehouse)));
  const keptTables = graph.actions.filter(isKept).map(({ target }) => target);
  const mayLose = tablesNamed(
    options.allowDataLoss,
    [...keptTables, ...named],
    "--allow-data-loss takes a source, an incremental table with fields, or a table that --drop names",
  );

  const tables: TableChange[] = [];
  for (const action of [...chosen].filter(isKept)) {
    const change = await changeFor(action, warehouse);
    if (change) tables.push(change);
  }
  const existing = new Set(
    datasets.flatMap(({ name: dataset, stored }) => stored?.tables.map((name) => fullName({ ...dataset, name })) ?? []),
  );
  return {
    datasets: newDatasets,
    tables,
    drops,
    leftovers: leftovers.filter((table) => !named.includes(table)),
    unbuilt: [...chosen].filter(
      (action) => buildsTable(action) && action.kind !== "source" && !existing.has(fullName(action.target)),
    ),
    refusals: [
      ...tables.filter(({ action, losses }) => losses.length > 0 && !mayLose.includes(action.target)).map(refusal),
      ...drops.filter(({ table, isProtected }) => isProtected && !mayLose.includes(table)).map(dropRefusal),
    ],
  };
}

async function planDrop(table: TableName, warehouse: Warehouse): Promise<Drop> {
  const { provenance, rowCount = 0 } = (await warehouse.describe(table)) ?? {};
  if (!provenance?.incremental) return { table, losses: [], isProtected: false };
  // Release 0.1.0 did not record whether a table that it built was protected.
  const isProtected = provenance.protected ?? provenance.build !== undefined;
  return { table, losses: [`${counted(rowCount, "row")} that no run can make again`], isProtected };
}

function dropRefusal({ table, losses }: Drop): Diagnostic {
  return {
    code: "would-lose-data",
    severity: "error",
    message: `${shortName(table)} counts as protected, and dropping it would lose ${losses.join(", and ")}.`,
    hint: `To drop it all the same, add --allow-data-loss ${shortName(table)}.`,
  };
}

function isKept(action: Action): action is KeptAction {
  return action.kind === "source" || (action.kind === "incremental" && Boolean(action.fields?.length));
}

async function changeFor(action: KeptAction, warehouse: Warehouse): Promise<TableChange | undefined> {
  const stored = await warehouse.describeSchema(action.target);
  if (stored?.kind === "table") return planChange(action, stored, warehouse);
  if (action.kind !== "source" || stored?.kind === "fixture") return undefined;
  if (!stored) return planCreation(action);
  throw new UserError({
    code: "not-a-table",
    message: `${shortName(action.target)} is declared as a source, but the warehouse has a ${stored.kind} of that name.`,
    hint: `Drop the ${stored.kind}, or give the source another name.`,
    place: action.place,
  });
}

/** No patterns here: consent to lose data is given table by table. */
function tablesNamed(names: readonly string[] = [], candidates: readonly TableName[], rule: string): TableName[] {
  return [
    ...new Set(
      names.map((name) => {
        const [table, other] = candidates.filter((one) => [one.name, shortName(one), fullName(one)].includes(name));
        if (table && other) {
          const message = `"${name}" could mean ${fullName(table)} or ${fullName(other)}.`;
          throw new UserError({ code: "ambiguous-table", message, hint: "Give more of the name." });
        }
        if (table) return table;
        const hint = didYouMean(
          name,
          candidates.flatMap((one) => [one.name, shortName(one)]),
        );
        throw new UserError({ code: "unknown-table", message: `${rule}, and "${name}" is none.`, hint });
      }),
    ),
  ];
}

function refusal({ action, losses }: TableChange): Diagnostic {
  return {
    code: "would-lose-data",
    severity: "error",
    message: `Migrating ${shortName(action.target)} would lose ${losses.join(", and ")}.`,
    hint: `Undo the change, or accept the loss with --allow-data-loss ${shortName(action.target)}.`,
    place: action.place,
  };
}
