// A source is a table that the project creates and others fill. A run makes it and its dataset if they are missing, and
// never changes its rows or its columns.
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { hashOf } from "../base/hash.js";
import { getOrAdd } from "../base/maps.js";
import { suggest } from "../base/suggest.js";
import { shortName } from "../base/table-name.js";
import { checkLimits } from "../lower/limits.js";
import { fromConfig } from "../lower/script.js";
import { createDatasetSql, createSourceSql, datasetText } from "../lower/source.js";
import { hasOutput, type Action, type AssertionAction, type SourceAction } from "../model/action.js";
import { declaredColumns, withoutRules } from "../model/contract.js";
import { describeDifference, diffColumns, diffSchemas, type SchemaDifference } from "../model/schema-diff.js";
import { schemaFrom, type DatasetName, type StoredDataset, type StoredSchema } from "../model/schema.js";
import { usingDraft, type Warehouse } from "../warehouse/warehouse.js";
import { auditInPlace } from "./audits.js";
import type { StepContext } from "./context.js";
import { attempt, type ActionResult } from "./result.js";

/** Creates the source if it is missing. One that exists is only compared with its declaration. */
export async function runSource(
  source: SourceAction,
  audits: readonly AssertionAction[],
  context: StepContext,
): Promise<ActionResult[]> {
  const { warehouse, state } = context;
  const result = await attempt(source, async () => {
    checkLimits(source);
    const warnings = await inspectSource(source, warehouse);
    if (!warnings) {
      const datasets = missingDatasets(await describeDatasets([source], warehouse), undefined);
      const statements = datasets.map(({ name, location }) => createDatasetSql(name, location));
      for (const sql of [...statements, createSourceSql(source)]) await warehouse.execute(fromConfig(source, sql));
    }
    await annotateSource(source, warehouse);
    const rowCount = (await state.describe(source.target))?.rowCount;
    return { status: warnings ? "unchanged" : "built", diagnostics: warnings ?? [], rowCount };
  });
  return [result, ...(await auditInPlace(audits, result, context))];
}

/** The warnings about a source that exists, or undefined if it does not. */
export async function inspectSource(source: SourceAction, warehouse: Warehouse): Promise<Diagnostic[] | undefined> {
  const stored = await warehouse.describeSchema(source.target);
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
function compareSource(source: SourceAction, stored: StoredSchema): Diagnostic[] {
  const name = shortName(source.target);
  const columns = declaredColumns(source);
  const isFixture = stored.kind === "fixture";
  const misleading = diffColumns(stored.columns.map(withoutRules), columns.map(withoutRules)).filter(
    ({ kind }) => kind === "add" || kind === "retype" || kind === "reorder",
  );
  const differences = isFixture ? misleading : diffSchemas(stored, schemaFrom(columns, source.storage));
  if (differences.length === 0) return [];
  const problem = {
    code: "needs-migration" as const,
    message: `The ${isFixture ? "fixture for" : "stored table"} ${name} is not as declared. To match, it must ${listed(differences)}.`,
    hint: isFixture
      ? `Give the fixture its columns and types in ${source.target.name}.schema.json, beside it.`
      : `See the changes with ${suggest("migrate", "--plan")}, and make them with ${suggest("migrate")}.`,
    place: source.place,
  };
  if (misleading.length > 0) throw new UserError(problem);
  return [{ ...problem, severity: "warning" }];
}

const listed = (differences: readonly SchemaDifference[]): string => differences.map(describeDifference).join("; ");

/** A dataset that the project writes to. */
export interface ProjectDataset {
  readonly name: DatasetName;
  readonly actions: readonly Action[];
  readonly stored: StoredDataset | undefined;
}

export interface NewDataset {
  readonly name: DatasetName;
  readonly location: string | undefined;
}

export async function describeDatasets(actions: readonly Action[], warehouse: Warehouse): Promise<ProjectDataset[]> {
  const groups = new Map<string, { name: DatasetName; actions: Action[] }>();
  for (const action of actions) {
    if (!hasOutput(action) && action.kind !== "assertion") continue;
    const { project, dataset } = action.target;
    getOrAdd(groups, datasetText(action.target), () => ({ name: { project, dataset }, actions: [] })).actions.push(
      action,
    );
  }
  return Promise.all(
    [...groups.values()].map(async (group) => ({ ...group, stored: await warehouse.describeDataset(group.name) })),
  );
}

/** The datasets to create. Throws a `UserError` if a source's dataset cannot lie where it says. */
export function missingDatasets(
  datasets: readonly ProjectDataset[],
  defaultLocation: string | undefined,
): NewDataset[] {
  const problems = datasets.flatMap(locationProblems);
  if (problems.length > 0) throw new UserError(problems);
  return datasets
    .filter(({ stored, actions }) => !stored && actions.some(hasOutput))
    .map(({ name, actions }) => ({ name, location: locatedSources(actions)[0]?.location ?? defaultLocation }));
}

function locatedSources(actions: readonly Action[]): { source: Action; location: string }[] {
  return actions.flatMap((source) =>
    source.kind === "source" && source.location ? { source, location: source.location } : [],
  );
}

function locationProblems({ name, actions, stored }: ProjectDataset): Diagnostic[] {
  const sources = locatedSources(actions);
  const settled = stored?.location ?? sources[0]?.location;
  const [fact, hint] = stored?.location
    ? ["it lies", "A dataset cannot move. Change the source's location, or give it a new dataset."]
    : ["another source puts it", "Give the sources of one dataset the same location."];
  return sources
    .filter(({ location }) => location.toLowerCase() !== settled?.toLowerCase())
    .map(({ source, location }) => ({
      code: "wrong-location",
      severity: "error",
      message: `${shortName(source.target)} needs the dataset ${name.dataset} in ${location}, but ${fact} in ${settled}.`,
      hint,
      place: source.place,
    }));
}
