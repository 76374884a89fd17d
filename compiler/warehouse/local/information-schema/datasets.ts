import { quoteString, type TableName } from "../../../base/table-name.js";
import { formatType } from "../../../base/types.js";
import type { CatalogFunction } from "../../../googlesql/analysis/catalog.js";
import type { Dataset, Procedure } from "../../../googlesql/statements/definitions.js";
import { OPTION_COLUMNS, optionRows, withKnownValues } from "./options.js";
import { constantRows, textOrNull, type Contents, type Row, type SchemaView } from "./view.js";

function schemata({ region = "", datasets, namesOf }: Contents): string {
  const location = quoteString(region.includes("-") ? region : region.toUpperCase());
  const rows = datasets.map((name) => [...namesOf(name).slice(0, 2), "NULL", location]);
  const columns = "catalog_name STRING, schema_name STRING, schema_owner STRING, location STRING";
  return constantRows(columns, [...new Map(rows.map((row) => [row.join(), row])).values()]);
}

function schemataOptions({ objects, namesOf }: Contents): string {
  const rows = objects<Dataset>("dataset").flatMap(({ name, definition }) =>
    optionRows(definition.options).map((row) => [...namesOf(name).slice(0, 2), ...row]),
  );
  return withKnownValues(constantRows(`catalog_name STRING, schema_name STRING, ${OPTION_COLUMNS}`, rows));
}

function functionCells({ kind, returns, body }: CatalogFunction): (string | undefined)[] {
  const type = kind === "table" || kind === "aggregate" ? `${kind.toUpperCase()} FUNCTION` : "FUNCTION";
  const isExternal = kind === "javascript" || kind === "external";
  const dataType = returns && kind !== "table" ? formatType(returns) : undefined;
  return [type, dataType, isExternal ? "EXTERNAL" : "SQL", body, kind === "javascript" ? "JAVASCRIPT" : undefined];
}

function routines({ objects, namesOf }: Contents): string {
  const rowOf = (name: TableName, cells: readonly (string | undefined)[]): Row => [
    ...namesOf(name),
    ...namesOf(name),
    ...cells.map(textOrNull),
  ];
  return constantRows(
    `specific_catalog STRING, specific_schema STRING, specific_name STRING, routine_catalog STRING, routine_schema STRING,
      routine_name STRING, routine_type STRING, data_type STRING, routine_body STRING, routine_definition STRING,
      external_language STRING`,
    [
      ...objects<CatalogFunction>("function").map(({ name, definition }) => rowOf(name, functionCells(definition))),
      ...objects<Procedure>("procedure").map(({ name, definition }) =>
        rowOf(name, ["PROCEDURE", undefined, "SQL", definition.body, undefined]),
      ),
    ],
  );
}

export const DATASET_VIEWS: Readonly<Record<string, SchemaView>> = {
  SCHEMATA: schemata,
  SCHEMATA_OPTIONS: schemataOptions,
  ROUTINES: routines,
};
