// A source's table is defined by its fields, with no query.

import { quoteName, quoteString, quoteTable } from "../base/table-name.js";
import type { SourceAction, Storage } from "../model/action.js";
import { declaredColumns, fieldProblems } from "../model/contract.js";
import { columnDefinition, type Column, type DatasetName } from "../model/schema.js";
import { planOf, type Script, type WritePlan } from "./build-plan.js";
import { fromConfig } from "./script.js";
import { storageClauses } from "./table.js";

export const datasetText = ({ project, dataset }: DatasetName): string => (project ? `${project}.${dataset}` : dataset);

export function createDatasetSql(dataset: DatasetName, location: string | undefined): string {
  const options = location ? ` OPTIONS (location = ${quoteString(location)})` : "";
  return `CREATE SCHEMA IF NOT EXISTS ${quoteName(datasetText(dataset))}${options}`;
}

/** What follows a table's name where it is created. */
export function tableDefinition(columns: readonly Column[], storage: Storage): string {
  return [`(\n  ${columns.map(columnDefinition).join(",\n  ")}\n)`, ...storageClauses(storage)].join("\n");
}

/** It says IF NOT EXISTS, since somebody may make and fill the table between our look and our statement. */
export function createSourceSql(source: SourceAction): string {
  return `CREATE TABLE IF NOT EXISTS ${quoteTable(source.target)} ${tableDefinition(declaredColumns(source), source.storage)}`;
}

/** A source whose fields are wrong has no statement, and is refused before anything runs. */
export function lowerSource(source: SourceAction): WritePlan<Script> {
  const scripts = fieldProblems(source).length === 0 ? [fromConfig(source, createSourceSql(source))] : [];
  return planOf(source, { kind: "script", scripts });
}
