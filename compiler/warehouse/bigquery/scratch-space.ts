import { randomBytes } from "node:crypto";
import type { TableName } from "../../base/table-name.js";
import { DAY_MS } from "../../base/temporal/calendar.js";
import { fenced } from "../fence.js";
import type { Branch, ScratchSpace, WarehouseRequest } from "../index.js";
import type { Warehouse } from "../warehouse.js";
import { allPages } from "./api.js";
import { PRIVATE_SUFFIX, SCRATCH_NAME } from "./datasets.js";
import { STATUS, unless } from "./errors.js";
import { BigQueryWarehouse } from "./index.js";
import { datasetPath, type FullDatasetName, type FullName } from "./resources.js";
import { connect, type Service } from "./service.js";

const LIFETIME_MS = DAY_MS;

interface DatasetList {
  readonly datasets?: readonly { readonly datasetReference: { readonly datasetId: string } }[];
  readonly nextPageToken?: string;
}

/** All branches share one scratch dataset. They can read production, but never write to it. */
export async function withScratchDataset<T>(
  options: WarehouseRequest,
  work: (space: ScratchSpace) => Promise<T>,
): Promise<{ outcome: T; notices: string[] }> {
  const service = await connect(options);
  const outcome = await inScratchDataset(service, "ci", ({ fenced: warehouse }, dataset) => {
    const destination = { dataset, defaultProject: service.options.defaultProject };
    const branch = async (): Promise<Branch> => ({ warehouse, destination, shareWithMain: async (from) => from });
    let tables = 0;
    const newTableName = (): FullName => ({ ...dataset, name: `difference_${++tables}` });
    return work({ main: branch, fork: branch, newTableName });
  });
  return { outcome, notices: [...service.notices] };
}

/**
 * Lends `work` a new dataset that only its owners can read, and a warehouse that keeps its records there. Should the
 * process be killed, the tables expire. BigQuery lets no dataset expire, so its name says when a later run may delete it.
 * What could not be deleted is told in the service's notices.
 */
export async function inScratchDataset<T>(
  service: Service,
  command: "ci" | "doctor",
  work: (warehouse: Record<"fenced" | "unfenced", Warehouse>, dataset: FullDatasetName) => Promise<T>,
): Promise<T> {
  const name = `sqlxc_${command}_${Date.now() + LIFETIME_MS}_${randomBytes(4).toString("hex")}`;
  const dataset = { project: service.home.project, dataset: name };
  const description = `Holds the tables of one run of sqlxc ${command}, and is deleted when that ends.`;
  const settings = { location: service.options.location, description, defaultTableExpirationMs: String(LIFETIME_MS) };
  try {
    await service.datasets.ensureOwnersOnly(dataset, settings);
    const unfenced = await BigQueryWarehouse.open(service.options, dataset);
    const isOwn = (table: TableName): boolean => table.project === dataset.project && table.dataset === name;
    return await work({ unfenced, fenced: fenced(unfenced, isOwn) }, dataset).finally(() => unfenced.close());
  } finally {
    await cleanUp(service, dataset);
  }
}

async function cleanUp(service: Service, { project, dataset }: FullDatasetName): Promise<void> {
  const remove = (name: string): Promise<void> =>
    service.tryTo(`The dataset ${name} is left for a later run to delete.`, () => {
      const path = datasetPath({ project, dataset: name });
      const { api } = service;
      return api
        .send({ path })
        .then(() => api.send({ method: "DELETE", path, query: { deleteContents: true } }))
        .catch(unless(STATUS.notFound));
    });
  await service.tryTo("Expired datasets were not looked for.", async () => {
    const isDue = (name: string): boolean => Number(SCRATCH_NAME.exec(name)?.groups?.expiresAt) < Date.now();
    await Promise.all((await datasetsIn(service, project)).filter(isDue).map(remove));
  });
  // A list of datasets may lag, so the private one is not looked for in it.
  await Promise.all([dataset, dataset + PRIVATE_SUFFIX].map(remove));
}

async function datasetsIn({ api }: Service, project: string): Promise<string[]> {
  const path = `projects/${encodeURIComponent(project)}/datasets`;
  const pages = await allPages((pageToken) => api.send<DatasetList>({ path, query: { pageToken } }));
  return pages.flatMap(({ datasets = [] }) => datasets.map(({ datasetReference }) => datasetReference.datasetId));
}
