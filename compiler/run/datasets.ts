import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import { datasetText } from "../lower/source.js";
import type { DatasetName, StoredDataset } from "../lower/stored-schema.js";
import type { Action } from "../model/action.js";
import { hasOutput } from "../model/audits.js";
import type { Warehouse } from "../warehouse/warehouse.js";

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

export async function surveyDatasets(actions: readonly Action[], warehouse: Warehouse): Promise<ProjectDataset[]> {
  const groups = new Map<string, { name: DatasetName; actions: Action[] }>();
  for (const action of actions) {
    if (!hasOutput(action) && action.kind !== "assertion") continue;
    const { project, dataset } = action.target;
    const group = groups.get(datasetText(action.target)) ?? { name: { project, dataset }, actions: [] };
    group.actions.push(action);
    groups.set(datasetText(action.target), group);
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
