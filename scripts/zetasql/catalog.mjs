const scalar = (kind) => ({ typeKind: `TYPE_${kind === "FLOAT64" ? "DOUBLE" : kind}` });

/** One of our types, as ZetaSQL writes it. */
function typeOf({ kind, element, fields }) {
  if (kind === "ARRAY") return { ...scalar(kind), arrayType: { elementType: typeOf(element) } };
  if (kind === "RANGE") return { ...scalar(kind), rangeType: { elementType: typeOf(element) } };
  return kind === "STRUCT" ? structOf(columnsOf(fields)) : scalar(kind);
}

const columnsOf = (fields) => fields.map(({ name, type }) => ({ name, type: typeOf(type) }));

export function structOf(columns) {
  const field = columns.map(({ name, type }) => ({ fieldName: name, fieldType: type }));
  return { ...scalar("STRUCT"), structType: { field } };
}

export function signatureOf(parameterTypes, resultType) {
  const fixed = (type) => ({ kind: "ARG_TYPE_FIXED", type, numOccurrences: 1 });
  return { argument: parameterTypes.map(fixed), returnType: fixed(resultType) };
}

const pseudoColumn = (name, kind) => ({ name, type: scalar(kind), isPseudoColumn: true });
const PARTITION_TIME = [pseudoColumn("_PARTITIONTIME", "TIMESTAMP"), pseudoColumn("_PARTITIONDATE", "DATE")];

/** The views of INFORMATION_SCHEMA that sqlxc itself reads, with the columns that Google documents for them. */
const METADATA = {
  PARTITIONS: { table_name: "STRING", partition_id: "STRING", total_rows: "INT64", last_modified_time: "TIMESTAMP" },
  TABLES: { table_name: "STRING", table_type: "STRING", is_change_history_enabled: "STRING" },
};

/** What BigQuery knows in every statement, and ZetaSQL must be told. */
export const ANALYZER_OPTIONS = {
  ddlPseudoColumns: PARTITION_TIME,
  systemVariables: [
    { namePath: ["row_count"], type: scalar("INT64") },
    { namePath: ["error", "message"], type: scalar("STRING") },
    ...["project_id", "dataset_id", "time_zone", "query_label"].map((name) => ({
      namePath: [name],
      type: scalar("STRING"),
    })),
  ],
};

/** Each way to write a dotted name, since backticks may hold any run of its parts. */
function spellings([first, ...rest]) {
  if (rest.length === 0) return [[first]];
  return spellings(rest).flatMap(([next, ...others]) => [
    [first, next, ...others],
    [`${first}.${next}`, ...others],
  ]);
}

/** The names that a script can see. It starts as the stand-in logged them, and follows what the script does. */
export class Catalog {
  tables = new Map();
  functions = new Map();
  /** Those with ANY TYPE or no stated result, which ZetaSQL's server cannot take in a catalog. */
  untypedFunctions = new Set();
  variables = new Map();

  constructor({ project, tables, functions, sql }) {
    this.project = project;
    // The stand-in keeps no connections, so each that the script names is taken to exist.
    this.connections = new Set([...sql.matchAll(/CONNECTION\s+`(.+?)`/gi)].map(([, name]) => name));
    for (const { name, columns, hasPartitionTime } of tables) {
      this.tables.set(name, [...columnsOf(columns), ...(hasPartitionTime ? PARTITION_TIME : [])]);
    }
    for (const [name] of sql.replaceAll("`", "").matchAll(/[\w.-]+\*/g)) {
      const shard = [...this.tables].findLast(([table]) => table.startsWith(this.fullName([name]).slice(0, -1)));
      if (shard)
        this.tables.set(this.fullName([name]), [
          ...shard[1].filter((column) => column.name !== "_TABLE_SUFFIX"),
          pseudoColumn("_TABLE_SUFFIX", "STRING"),
        ]);
    }
    for (const [name, view] of sql.replaceAll("`", "").matchAll(/[\w.-]+\.INFORMATION_SCHEMA\.(\w+)/g)) {
      const columns = Object.entries(METADATA[view] ?? {}).map(([name, kind]) => ({ name, type: scalar(kind) }));
      if (columns.length > 0) this.tables.set(name, columns);
    }
    for (const { name, kind, parameters, returns } of functions) {
      if (kind === "table" || !returns || parameters.some(({ type }) => !type)) {
        this.untypedFunctions.add(name);
        continue;
      }
      const signature = signatureOf(
        parameters.map(({ type }) => typeOf(type)),
        typeOf(returns),
      );
      this.functions.set(name, { mode: kind === "aggregate" ? "AGGREGATE" : "SCALAR", signature: [signature] });
    }
  }

  /** A temporary name has one part. */
  fullName(path) {
    const parts = path
      .join(".")
      .replace(/^_SESSION\./i, "")
      .split(".");
    return (parts.length === 2 ? [this.project, ...parts] : parts).join(".");
  }

  /** As a SimpleCatalogProto. */
  toProto() {
    const empty = (name) => ({ name, catalog: [], table: [], customFunction: [] });
    const root = empty("root");
    // ZetaSQL's names ignore case, and its server dies of one that is given twice.
    const isNamed = (name) => (entry) => (entry.name ?? entry.namePath.at(-1)).toLowerCase() === name.toLowerCase();
    const place = (fullName, list, entryFor) => {
      const parts = fullName.split(".");
      const short = parts.length === 1 ? [["_SESSION", ...parts]] : parts[0] === this.project ? [parts.slice(1)] : [];
      for (const path of [parts, ...short].flatMap(spellings)) {
        let home = root;
        for (const name of path.slice(0, -1)) {
          if (!home.catalog.some(isNamed(name))) home.catalog.push(empty(name));
          home = home.catalog.find(isNamed(name));
        }
        if (!home[list].some(isNamed(path.at(-1)))) home[list].push(entryFor(path));
      }
    };
    for (const [name, column] of this.tables) place(name, "table", (path) => ({ name: path.at(-1), column }));
    for (const [name, definition] of this.functions) {
      place(name, "customFunction", (path) => ({ ...definition, group: "script", namePath: path.slice(-1) }));
    }
    root.connection = [...this.connections].map((name) => ({ name }));
    return { ...root, constant: [...this.variables].map(([name, type]) => ({ namePath: [name], type, value: {} })) };
  }
}
