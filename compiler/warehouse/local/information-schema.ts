import { quoteString } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import type { CatalogRelation } from "../../googlesql/analysis/catalog.js";
import { declaredType } from "../../googlesql/statements/column-rules.js";
import type { TableDefinition } from "./entries.js";

export interface Listed extends TableDefinition {
  readonly createdMs?: number;
}

/** One of BigQuery's views: its columns after the three that name the table, and each table's rows as GoogleSQL. */
interface SchemaView {
  readonly columns: string;
  rowsOf(table: Listed): (readonly string[])[];
}

const INFORMATION_SCHEMA = "INFORMATION_SCHEMA";

const yesOrNo = (fact: boolean): string => (fact ? "'YES'" : "'NO'");

function tableRow({ kind, details, createdMs }: Listed): string[] {
  const viewType = details?.materialized ? "'MATERIALIZED VIEW'" : "'VIEW'";
  const created = createdMs === undefined ? "NULL" : quoteString(new Date(createdMs).toISOString());
  return [kind === "table" ? "'BASE TABLE'" : viewType, yesOrNo(kind === "table"), "'NO'", created];
}

function columnRow({ details }: Listed, { name, type }: Field, index: number): string[] {
  const rules = details?.columns?.[index];
  const clusterPosition = (details?.clusterBy?.indexOf(name) ?? -1) + 1;
  return [
    quoteString(name),
    String(index + 1),
    yesOrNo(!rules?.required && type.kind !== "ARRAY"),
    quoteString(declaredType(type, rules)),
    "'NEVER'",
    "'NO'",
    "'NO'",
    yesOrNo(details?.partition?.column === name),
    clusterPosition > 0 ? String(clusterPosition) : "NULL",
    // BigQuery gives the word, not a NULL, for a column with no default.
    quoteString(rules?.default ?? "NULL"),
  ];
}

const VIEWS: ReadonlyMap<string, SchemaView> = new Map([
  [
    "TABLES",
    {
      columns: "table_type STRING, is_insertable_into STRING, is_typed STRING, creation_time TIMESTAMP",
      rowsOf: (table) => [tableRow(table)],
    },
  ],
  [
    "COLUMNS",
    {
      columns: `column_name STRING, ordinal_position INT64, is_nullable STRING, data_type STRING, is_generated STRING,
        is_hidden STRING, is_system_defined STRING, is_partitioning_column STRING, clustering_ordinal_position INT64,
        column_default STRING`,
      rowsOf: (table) => table.columns.map((column, index) => columnRow(table, column, index)),
    },
  ],
]);

export function isInformationSchema(path: readonly string[]): boolean {
  return path.at(-2)?.toUpperCase() === INFORMATION_SCHEMA;
}

/** `[project.]dataset.INFORMATION_SCHEMA.X` as a view of constants. A region in the dataset's place means all of them. */
export function informationSchema(
  path: readonly string[],
  defaultProject: string | undefined,
  list: (dataset: string | undefined) => readonly Listed[],
): CatalogRelation {
  const name = `${INFORMATION_SCHEMA}.${path.at(-1)}`;
  const view = VIEWS.get(path.at(-1) ?? "");
  if (!view) {
    const hint = `It has ${[...VIEWS.keys()].join(" and ")}, whose names are in upper case.`;
    return { kind: "problem", code: "unsupported", message: `${name} is not supported by the local engine.`, hint };
  }
  const owner = path.at(-3);
  if (!owner) return { kind: "problem", code: "unknown-table", message: `${name} must be qualified with a dataset.` };

  const dataset = /^region-/i.test(owner) ? undefined : owner;
  const project = path.slice(0, -3).join(".") || defaultProject;
  const rows = list(dataset)
    .filter(({ table }) => (dataset ?? table.dataset) === table.dataset)
    .filter(({ table }) => !project || (table.project ?? project) === project)
    .flatMap((listed) => {
      const { table } = listed;
      const names = [table.project ?? project ?? "", table.dataset, table.name].map(quoteString);
      return view.rowsOf(listed).map((row) => `(${[...names, ...row].join(", ")})`);
    });
  const rowType = `STRUCT<table_catalog STRING, table_schema STRING, table_name STRING, ${view.columns}>`;
  const query = `SELECT * FROM UNNEST(ARRAY<${rowType}>[${rows.join(", ")}])`;
  return { kind: "view", table: { project, dataset: owner, name }, query };
}
