import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../base/diagnostic.js";
import { getOrAdd } from "../../base/maps.js";
import type { Api } from "./api.js";
import { hintingAt, STATUS, unless } from "./errors.js";
import { datasetPath, type Dataset, type FullDatasetName } from "./resources.js";

export const PRIVATE_SUFFIX = "_sqlxc_private";
export const SCRATCH_NAME = new RegExp(`^sqlxc_(?:ci|doctor)_(?<expiresAt>\\d{13})_[\\da-f]{8}(?:${PRIVATE_SUFFIX})?$`);

export const isScratch = ({ dataset }: FullDatasetName): boolean => SCRATCH_NAME.test(dataset);

/** What a dataset passes on to each new table, but for its expiry, in which a stage differs. */
const DEFAULTS = [
  "defaultEncryptionConfiguration",
  "defaultCollation",
  "defaultRoundingMode",
  "defaultPartitionExpirationMs",
] as const;

/** Makes each dataset when it is first needed. */
export class Datasets {
  private readonly known = new Map<string, Promise<Dataset>>();

  constructor(
    private readonly api: Api,
    private readonly location: string | undefined,
  ) {}

  ensure(name: FullDatasetName): Promise<Dataset> {
    return this.once(name, () => this.findOrCreate(name, { location: this.location }));
  }

  /** A dataset that stores tables as `beside` does today, and that only the owners of either may read. */
  async ensurePrivate(beside: FullDatasetName): Promise<FullDatasetName> {
    const model = await this.ensure(beside);
    const name = { project: beside.project, dataset: beside.dataset + PRIVATE_SUFFIX };
    const description = `Holds the unpublished rows of the secured tables of ${beside.dataset}.`;
    const defaults = Object.fromEntries(DEFAULTS.map((key) => [key, model[key]]));
    const settings = { ...defaults, location: model.location, description };
    const hint = `Secured tables are staged in ${name.dataset}. Give this account the role BigQuery Data Owner there.`;
    await this.ensureOwnersOnly(name, settings, model).catch(hintingAt(hint, "accessDenied"));
    return name;
  }

  /** With a `model`, the dataset also follows that one's owners and defaults. */
  async ensureOwnersOnly(name: FullDatasetName, settings: Dataset, model?: Dataset): Promise<void> {
    await this.once(name, async () => {
      const dataset = await this.findOrCreate(name, settings);
      // A new dataset is open to the project's viewers and editors.
      const kept = dataset.access?.filter(({ role, specialGroup }) => role === "OWNER" || !specialGroup) ?? [];
      const owners = model?.access?.filter(({ role }) => role === "OWNER") ?? [];
      const access = [...kept, ...owners.filter((owner) => !kept.some((entry) => isDeepStrictEqual(entry, owner)))];
      const outdated = model ? DEFAULTS.filter((key) => !isDeepStrictEqual(dataset[key], model[key])) : [];
      if (outdated.length === 0 && isDeepStrictEqual(access, dataset.access ?? [])) return dataset;
      const body = { access, ...Object.fromEntries(outdated.map((key) => [key, model?.[key] ?? null])) };
      return this.api.send<Dataset>({ method: "PATCH", path: datasetPath(name), body });
    });
  }

  private once(name: FullDatasetName, find: () => Promise<Dataset>): Promise<Dataset> {
    const key = datasetPath(name);
    const found = getOrAdd(this.known, key, find);
    found.catch(() => this.known.delete(key));
    return found;
  }

  private async findOrCreate(name: FullDatasetName, settings: Dataset): Promise<Dataset> {
    const get = (): Promise<Dataset> => this.api.send<Dataset>({ path: datasetPath(name) });
    const create = (): Promise<Dataset> =>
      this.api.send<Dataset>({
        method: "POST",
        path: `projects/${encodeURIComponent(name.project)}/datasets`,
        body: { ...settings, datasetReference: { projectId: name.project, datasetId: name.dataset } },
      });
    const dataset =
      (await get().catch(unless(STATUS.notFound))) ?? (await create().catch(unless(STATUS.conflict))) ?? (await get());
    if (!settings.location || dataset.location?.toLowerCase() === settings.location.toLowerCase()) return dataset;
    throw new UserError({
      code: "wrong-location",
      message: `The dataset ${name.dataset} is in ${dataset.location}, but jobs run in ${settings.location}.`,
      hint: `Set defaultLocation to ${dataset.location}, or use another dataset.`,
    });
  }
}
