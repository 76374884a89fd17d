import { describeDifference, differencesBetween, type Difference } from "../analysis/differences.js";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { hashOf } from "../base/hash.js";
import { shortName } from "../base/table-name.js";
import { declaredColumns, withoutRules } from "../lower/declared-columns.js";
import { fromConfig } from "../lower/script.js";
import { createDatasetSql, createSourceSql, shapeFrom } from "../lower/source.js";
import type { StoredShape } from "../lower/stored-schema.js";
import type { SourceAction } from "../model/action.js";
import { diffColumns } from "../model/schema-diff.js";
import { usingDraft } from "../warehouse/using-draft.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { missingDatasets, surveyDatasets } from "./datasets.js";

export interface SourceOutcome {
  readonly status: "built" | "unchanged";
  readonly diagnostics: readonly Diagnostic[];
}

/** Creates the source if it is missing. One that exists is only compared with its declaration, and its rows and columns stay. */
export async function ensureSource(source: SourceAction, warehouse: Warehouse): Promise<SourceOutcome> {
  const warnings = await inspectSource(source, warehouse);
  if (!warnings) {
    const datasets = missingDatasets(await surveyDatasets([source], warehouse), undefined);
    const statements = datasets.map(({ name, location }) => createDatasetSql(name, location));
    for (const sql of [...statements, createSourceSql(source)]) await warehouse.execute(fromConfig(source, sql));
  }
  await annotateSource(source, warehouse);
  return { status: warnings ? "unchanged" : "built", diagnostics: warnings ?? [] };
}

/** The warnings about a source that exists, or undefined if it does not. */
export async function inspectSource(source: SourceAction, warehouse: Warehouse): Promise<Diagnostic[] | undefined> {
  const stored = await warehouse.describeShape(source.target);
  return stored && compareSource(source, stored);
}

/**
 * Gives the table its descriptions and policy tags if they have changed. Its provenance also makes a run refuse to
 * replace its rows, should its config ever be changed to a table's.
 */
export async function annotateSource(source: SourceAction, warehouse: Warehouse): Promise<void> {
  const { target, description, columns } = source;
  const sourceNotes = hashOf([description ?? "", columns]);
  const stored = await warehouse.describe(target);
  if (!stored || stored.provenance?.sourceNotes === sourceNotes) return;
  await usingDraft(warehouse.draft(target), async (draft) => {
    await draft.publish({ provenance: { incremental: true, sourceNotes }, description, columns });
  });
}

/** Throws if the source's readers would not find the columns that they were checked against. Else it may warn. */
function compareSource(source: SourceAction, stored: StoredShape): Diagnostic[] {
  const name = shortName(source.target);
  const columns = declaredColumns(source);
  const isFixture = stored.kind === "fixture";
  const misleading = diffColumns(stored.columns.map(withoutRules), columns.map(withoutRules)).filter(
    ({ kind }) => kind === "add" || kind === "retype" || kind === "reorder",
  );
  const differences = isFixture ? misleading : differencesBetween(stored, shapeFrom(columns, source.storage));
  if (differences.length === 0) return [];
  const problem = {
    code: "needs-migration",
    message: `The ${isFixture ? "fixture for" : "stored table"} ${name} is not as declared. To match, it must ${listed(differences)}.`,
    hint: isFixture
      ? `Give the fixture its columns and types in ${source.target.name}.schema.json, beside it.`
      : "See the changes with sqlxc migrate --plan, and make them with sqlxc migrate.",
    place: source.place,
  };
  if (misleading.length > 0) throw new UserError(problem);
  return [{ ...problem, severity: "warning" }];
}

const listed = (differences: readonly Difference[]): string => differences.map(describeDifference).join("; ");
