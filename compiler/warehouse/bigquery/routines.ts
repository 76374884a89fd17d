import { hashOf } from "../../base/hash.js";
import { arrayOf, rangeOf, SCALAR_KINDS, structOf, UNKNOWN, type SqlType } from "../../base/types.js";
import type { CatalogFunction } from "../../googlesql/analysis/catalog.js";
import type { Publication, StoredRoutine } from "../warehouse.js";
import type { Api } from "./api.js";
import { RequestError, STATUS, unless } from "./errors.js";
import { datasetPath, type DataType, type FullName, type Routine } from "./resources.js";
import type { Service } from "./service.js";
import type { State } from "./state.js";

const routinePath = (name: FullName): string => `${datasetPath(name)}/routines/${encodeURIComponent(name.name)}`;

/** A routine's record is kept apart from that of a table with the same name. */
const recordName = (name: FullName): FullName => ({ ...name, name: `${name.name}()` });

/** The routines that the project's actions define. */
export class Routines {
  constructor(
    private readonly service: Service,
    private readonly state: State,
  ) {}

  async describe(name: FullName): Promise<StoredRoutine | undefined> {
    const [routine, record] = await Promise.all([this.get(name), this.state.get(recordName(name))]);
    if (!routine) return undefined;
    const restore = (): Promise<void> => this.put(name, routine);
    return { version: versionOf(routine), description: routine.description, provenance: record?.provenance, restore };
  }

  async publish(name: FullName, { provenance, description }: Omit<Publication, "columns">): Promise<void> {
    const routine = description ? await this.get(name) : undefined;
    if (routine && routine.description !== description) await this.put(name, { ...routine, description });
    this.state.put(recordName(name), { provenance });
  }

  /** BigQuery has no patch for a routine, so the whole of it is sent, without what BigQuery sets itself. */
  private async put(name: FullName, routine: Routine): Promise<void> {
    const body = { ...routine, etag: undefined, creationTime: undefined, lastModifiedTime: undefined };
    await this.service.api.send({ method: "PUT", path: routinePath(name), body });
  }

  private get(name: FullName): Promise<Routine | undefined> {
    return this.service.api.send<Routine>({ path: routinePath(name) }).catch(unless(STATUS.notFound));
  }
}

function versionOf(routine: Routine): string {
  const { routineType, language, arguments: parameters, returnType, returnTableType, definitionBody } = routine;
  const elsewhere = [routine.importedLibraries, routine.remoteFunctionOptions];
  return hashOf([routineType, language, parameters, returnType, returnTableType, definitionBody, elsewhere]);
}

/** A function's definition. One may be allowed to call a function but not to read it, and then it is not known. */
export async function describeFunction(api: Api, name: FullName): Promise<CatalogFunction | undefined> {
  const routine = await api.send<Routine>({ path: routinePath(name) }).catch((error: unknown) => {
    if (error instanceof RequestError && !error.mayPass) return undefined;
    throw error;
  });
  if (!routine || routine.routineType === "PROCEDURE") return undefined;
  const { returnType, returnTableType, definitionBody = "" } = routine;
  const result: DataType | undefined = returnTableType
    ? { structType: { fields: returnTableType.columns } }
    : returnType;
  return {
    kind: kindOf(routine),
    parameters: (routine.arguments ?? []).map(({ name = "", dataType, isAggregate }) => ({
      name,
      type: dataType && typeOf(dataType),
      notAggregate: isAggregate === false,
    })),
    returns: result && typeOf(result),
    body: definitionBody,
  };
}

function kindOf({ routineType, language, remoteFunctionOptions, importedLibraries }: Routine): CatalogFunction["kind"] {
  // A library in Cloud Storage can change while the function's own text stays.
  if (language === "JAVASCRIPT" && !importedLibraries?.length) return "javascript";
  if (language !== "SQL" || remoteFunctionOptions) return "external";
  if (routineType === "TABLE_VALUED_FUNCTION") return "table";
  return routineType === "AGGREGATE_FUNCTION" ? "aggregate" : "sql";
}

function typeOf({ typeKind, arrayElementType, rangeElementType, structType }: DataType): SqlType {
  if (arrayElementType) return arrayOf(typeOf(arrayElementType));
  if (rangeElementType) return rangeOf(typeOf(rangeElementType));
  if (structType)
    return structOf((structType.fields ?? []).map(({ name = "", type = {} }) => ({ name, type: typeOf(type) })));
  const kind = SCALAR_KINDS.find((known) => known === typeKind);
  return kind ? { kind } : UNKNOWN;
}
