import { isAscii } from "node:buffer";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { isSystemError, UserError } from "../../base/diagnostic.js";
import { writeThenRename } from "../../base/files.js";
import { FORMULA_START, NEGATIVE_NUMBER, spreadsheetText } from "../../base/spreadsheet.js";
import { unplacedSql } from "../../base/sql.js";
import { quoteName, quoteTable, type TableName } from "../../base/table-name.js";
import type { Field, SqlType } from "../../base/types.js";
import { wrap } from "../../duckdb/connection.js";
import { messageOf } from "../../duckdb/errors.js";
import { duckName, duckString } from "../../translate/translation.js";
import { atPlaceOf, prepareQuery } from "./prepare-query.js";
import type { LocalSession } from "./session.js";

interface Format {
  /** GoogleSQL for what is written of a column. */
  readonly value: (column: Field) => string;
  /** DuckDB's SQL for the last touches to that value, and the column's name in the file. */
  readonly cell: (sql: string, column: Field) => { sql: string; name: string };
  readonly options: string;
}

const asText = ({ name }: Field): string => `CAST(${quoteName(name)} AS STRING)`;
const asWkt = ({ name }: Field): string => `ST_ASTEXT(${quoteName(name)})`;
const asJson = ({ name }: Field): string => `NULLIF(TO_JSON_STRING(${quoteName(name)}), 'null')`;

const CSV: Format = {
  value(column) {
    const { kind } = column.type;
    if (kind === "ARRAY" || kind === "STRUCT") return asJson(column);
    if (kind === "GEOGRAPHY") return asWkt(column);
    if (["NUMERIC", "BIGNUMERIC", "INTERVAL", "RANGE"].includes(kind)) return asText(column);
    return quoteName(column.name);
  },
  cell: (sql, { name, type }) => ({
    sql: csvCell(sql, type),
    name: spreadsheetText(name),
  }),
  options: "FORMAT csv, HEADER true",
};

function csvCell(sql: string, type: SqlType): string {
  switch (type.kind) {
    case "STRING":
    case "JSON": {
      const isFormula = `regexp_matches(${sql}, '${FORMULA_START}') AND NOT regexp_full_match(${sql}, '${NEGATIVE_NUMBER}')`;
      return `CASE WHEN ${isFormula} THEN '''' || ${sql} ELSE ${sql} END`;
    }
    case "BYTES":
      return csvCell(`to_base64(${sql})`, { kind: "STRING" });
    case "FLOAT64":
      return `CASE ${sql} WHEN 'inf' THEN 'Infinity' WHEN '-inf' THEN '''-Infinity' WHEN 'nan' THEN 'NaN'
        ELSE CAST(${sql} AS VARCHAR) END`;
    case "TIMESTAMP":
      // With an offset, Excel would take it for text.
      return `CAST(${sql} AS TIMESTAMP)`;
    default:
      return sql;
  }
}

/** Parquet's decimals are too short for a BIGNUMERIC in most readers, and its intervals have no sign. */
function fitsParquet(type: SqlType): boolean {
  if (type.kind === "ARRAY") return fitsParquet(type.element);
  if (type.kind === "STRUCT") return type.fields.every((field) => fitsParquet(field.type));
  return type.kind !== "BIGNUMERIC" && type.kind !== "INTERVAL";
}

const PARQUET: Format = {
  value(column) {
    if (column.type.kind === "GEOGRAPHY") return asWkt(column);
    if (fitsParquet(column.type)) return quoteName(column.name);
    return column.type.kind === "ARRAY" || column.type.kind === "STRUCT" ? asJson(column) : asText(column);
  },
  cell: (sql, { name }) => ({ sql, name }),
  options: "FORMAT parquet, COMPRESSION snappy",
};

export interface ExportTarget {
  readonly path: string;
  readonly format: "csv" | "parquet";
}

/** Writes the file whole or not at all, and gives its number of rows. */
export async function exportTable(session: LocalSession, table: TableName, target: ExportTarget): Promise<number> {
  const format = target.format === "csv" ? CSV : PARQUET;
  const select = (values: string): ReturnType<typeof prepareQuery> =>
    prepareQuery(session, unplacedSql(`SELECT ${values} FROM ${quoteTable(table)} AS exported_table_`));
  const { columns: stored } = await select("*");
  const { columns, translation } = await select(
    stored.map((column) => `${format.value(column)} AS ${quoteName(column.name)}`).join(", "),
  );
  const cells = columns.map((column, index) => format.cell(`#${index + 1}`, column));
  const list = cells.map(({ sql, name }) => `${sql} AS ${duckName(name)}`).join(", ");

  const path = resolve(target.path);
  const write = async (file: string): Promise<number> => {
    const copy = wrap(
      translation,
      (sql) => `COPY (SELECT ${list} FROM (${sql}\n)) TO ${duckString(file)} (${format.options})`,
    );
    const count = await atPlaceOf(unplacedSql(""), session.run(copy));
    if (target.format === "csv" && !(await holdsOnlyAscii(file))) await addByteOrderMark(file);
    return count;
  };
  try {
    await mkdir(dirname(path), { recursive: true });
    return await writeThenRename(path, write);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    throw new UserError({
      code: "export-failed",
      message: `${target.path} cannot be written: ${messageOf(error)}`,
      hint: "Check that the folder may be written to, and that no other program has the file open.",
    });
  }
}

async function holdsOnlyAscii(path: string): Promise<boolean> {
  for await (const chunk of createReadStream(path)) if (!isAscii(chunk as Buffer)) return false;
  return true;
}

/** Without the mark, Excel takes UTF-8 for the system's code page. */
function addByteOrderMark(path: string): Promise<void> {
  return writeThenRename(path, async (marked) => {
    await writeFile(marked, "\uFEFF");
    await pipeline(createReadStream(path), createWriteStream(marked, { flags: "a" }));
  });
}
