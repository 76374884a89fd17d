// A run keeps no rows of a table that it did not publish. So they are computed again, the table's audits run on them,
// and each audit's failing rows are traced back to the table's own through the columns that the two have in common.

import type { Sql } from "../../base/sql.js";
import { suggest } from "../../base/suggest.js";
import { sameType, type Field, type SqlType } from "../../base/types.js";
import { counted } from "../../base/wording.js";
import { assertionQuery } from "../../lower/assertion.js";
import { fromConfig, rowIdentity } from "../../lower/script.js";
import type { Action, AssertionAction } from "../../model/action.js";
import { findAudits } from "../../model/audits.js";
import type { Graph } from "../../model/graph.js";
import { findColumn } from "../../model/schema.js";
import { storeRows } from "./rows.js";
import type { PreviewScript } from "./script.js";

export function auditsOf(action: Action, graph: Graph): AssertionAction[] {
  return [...findAudits(graph)].flatMap(([audit, table]) => (table === action ? audit : []));
}

/** A query of the rows in `draft` that an audit finds, and a sentence on each audit that finds any. */
export async function rejectedRows(
  action: Action,
  draft: string,
  script: PreviewScript,
): Promise<{ query: Sql; remarks: string[] }> {
  const { graph } = script.context;
  const audits = auditsOf(action, graph);
  const tables: string[] = [];
  for (const audit of audits) {
    tables.push(await storeRows(audit, { before: [], query: assertionQuery(audit, graph) }, script));
  }
  // An empty array of a table's rows tells its columns.
  const shapes = [draft, ...tables].map((table) => `ARRAY(SELECT AS STRUCT * FROM ${table} LIMIT 0)`);
  const counts = tables.map((table) => `(SELECT COUNT(*) FROM ${table})`);
  const survey = await script.run(action, [fromConfig(action, `SELECT ${[...counts, ...shapes].join(", ")}`)]);
  const [own = [], ...columns] = survey.columns.slice(counts.length).map(({ type }) => fieldsOfRows(type));

  const [conditions, remarks]: [string[], string[]] = [[], []];
  for (const [index, { target, severity }] of audits.entries()) {
    const count = Number(survey.rows[0]?.[index]);
    if (count === 0) continue;
    const shared = own.filter(({ name, type }) => {
      const twin = findColumn(columns[index] ?? [], name);
      return twin && sameType(twin.type, type);
    });
    const finding = `${target.name} ${severity === "warn" ? "warns of" : "finds"} ${counted(count, "row")}`;
    const identity = rowIdentity(shared.map(({ name }) => name));
    if (shared.length > 0) conditions.push(`${identity} IN (SELECT ${identity} FROM ${tables[index]})`);
    const advice = ` with none of the table's columns. See ${suggest("show", target.name, "--rejected")}.`;
    remarks.push(finding + (shared.length > 0 ? "." : advice));
  }
  if (remarks.length === 0) remarks.push("The rows that a run would write now pass every audit.");
  return { query: fromConfig(action, `SELECT * FROM ${draft} WHERE ${conditions.join(" OR ") || "FALSE"}`), remarks };
}

const fieldsOfRows = (type: SqlType): readonly Field[] =>
  type.kind === "ARRAY" && type.element.kind === "STRUCT" ? type.element.fields : [];
