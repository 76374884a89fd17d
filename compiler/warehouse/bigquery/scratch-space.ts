import { randomBytes } from "node:crypto";
import { fenced } from "../fence.js";
import type { Branch, ScratchSpace, WarehouseRequest } from "../index.js";
import { allPages } from "./api.js";
import { PRIVATE_SUFFIX, SCRATCH_NAME } from "./datasets.js";
import { STATUS, unless } from "./errors.js";
import { BigQueryWarehouse } from "./index.js";
import { datasetPath, type FullName } from "./resources.js";
import { connect, type Service } from "./service.js";

const LIFETIME_MS = 24 * 3_600_000;
const DESCRIPTION = "Holds the tables of one run of sqlxc ci, and is deleted when that ends.";

interface DatasetList {
  readonly datasets?: readonly { readonly datasetReference: { readonly datasetId: string } }[];
  readonly nextPageToken?: string;
}

/**
 * All branches share one new dataset that only its owners can read. They can read production, but never write to it.
 * Should the process be killed, the tables expire. BigQuery lets no dataset expire, so its name says when a later run
 * may delete it.
 */
export async function withScratchDataset<T>(
  options: WarehouseRequest,
  work: (space: ScratchSpace) => Promise<T>,
): Promise<{ outcome: T; notices: string[] }> {
  const service = await connect(options);
  const { defaultProject, location } = service.options;
  const name = `sqlxc_ci_${Date.now() + LIFETIME_MS}_${randomBytes(4).toString("hex")}`;
  const dataset = { project: service.home.project, dataset: name };
  const settings = { location, description: DESCRIPTION, defaultTableExpirationMs: String(LIFETIME_MS) };
  const destination = { dataset, defaultProject };
  const inDataset = async (): Promise<T> => {
    await service.datasets.ensureOwnersOnly(dataset, settings);
    const unfenced = await BigQueryWarehouse.open(options, dataset);
    const warehouse = fenced(unfenced, (table) => table.project === dataset.project && table.dataset === name);
    const branch = async (): Promise<Branch> => ({ warehouse, destination, shareWithMain: async (from) => from });
    let tables = 0;
    const newTableName = (): FullName => ({ ...dataset, name: `difference_${++tables}` });
    return work({ main: branch, fork: branch, newTableName }).finally(() => warehouse.close());
  };
  const outcome = await inDataset().finally(() => cleanUp(service, dataset));
  return { outcome, notices: [...service.notices] };
}

async function cleanUp(service: Service, { project, dataset }: Omit<FullName, "name">): Promise<void> {
  const remove = (name: string): Promise<void> =>
    service.tryTo(`The dataset ${name} is left for a later run to delete.`, () => {
      const path = datasetPath({ project, dataset: name });
      return service.api
        .send({ method: "DELETE", path, query: { deleteContents: true } })
        .catch(unless(STATUS.notFound));
    });
  await service.tryTo("Expired datasets were not looked for.", async () => {
    const isDue = (name: string): boolean =>
      name === dataset + PRIVATE_SUFFIX || Number(SCRATCH_NAME.exec(name)?.groups?.expiresAt) < Date.now();
    await Promise.all((await datasetsIn(service, project)).filter(isDue).map(remove));
  });
  await remove(dataset);
}

async function datasetsIn({ api }: Service, project: string): Promise<string[]> {
  const path = `projects/${encodeURIComponent(project)}/datasets`;
  const pages = await allPages((pageToken) => api.send<DatasetList>({ path, query: { pageToken } }));
  return pages.flatMap(({ datasets = [] }) => datasets.map(({ datasetReference }) => datasetReference.datasetId));
}
