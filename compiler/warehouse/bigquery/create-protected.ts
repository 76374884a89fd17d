// A new stage has none of its table's policy tags or row access policies. So where the table has any, the script that
// creates the stage is split: the stage is first created empty, then protected, and only then filled.

import { UserError } from "../../base/diagnostic.js";
import type { Place } from "../../base/source.js";
import { editSql, excerpt, joinSql, placeInSql, unplacedSql, type Sql } from "../../base/sql.js";
import { quoteTable, shortName } from "../../base/table-name.js";
import { nameEdit } from "../../environment/index.js";
import { tokenize } from "../../googlesql/syntax/index.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";
import { wrapQuery } from "../../googlesql/syntax/wrap-query.js";
import { scriptOf } from "../../lower/script.js";
import type { ScriptResult } from "../warehouse.js";
import { asBefore } from "./redirect.js";
import { isDml, outlineScript, temporaryNamesBy, type Outline } from "./script-outline.js";
import type { Stage, Staging } from "./stage.js";
import type { Target } from "./target.js";

interface TwoSteps {
  /** Creates the stage without rows. */
  readonly create: readonly Sql[];
  /** The whole script, which now inserts the rows where it created the stage. */
  readonly fill: Sql;
}

/** Runs a script that creates the stage, so that its rows are never there without their protection. */
export async function createProtected(script: Sql, { target, stage, session }: Staging): Promise<ScriptResult> {
  const outline = outlineScript(script, { ...target, table: stage.table });
  const steps = emptyFirst(outline, stage);
  const exposing = steps ? undefined : outline.creations.find((node) => exposesRows(node, outline, stage));
  if (exposing) throw wouldExpose(target, placeInSql(script, exposing.range));
  stage.hasRun = true;
  if (!steps) return session.execute(script).finally(() => stage.protect(session));
  for (const step of steps.create) await session.execute(step);
  await stage.protect(session);
  return session.execute(steps.fill);
}

/** Whether the statement makes the stage anew, and it or a later one gives it rows. */
function exposesRows(node: Outline["creations"][number], { statements }: Outline, stage: Stage): boolean {
  if (node.kind !== "createTable" || (node.ifExists === "keep" && (stage.isCopy || stage.hasRun))) return false;
  const isFilledLater = statements.some(
    (one) => one.writes && one.node.range.start > node.range.start && isDml(one.node),
  );
  return node.query !== undefined || isFilledLater;
}

function wouldExpose({ table }: Target, place: Place | undefined): UserError {
  return new UserError({
    code: "would-leak-rows",
    message: `${shortName(table)} is secured, and this script would stage its rows before they can be protected.`,
    hint: "Create the table once, from a query, outside any block. Move other definitions that come before it to an operation of their own.",
    place,
  });
}

/** Running it once more changes nothing. */
function isRepeatable(node: Statement): boolean {
  if (node.kind === "set" || node.kind === "assert" || temporaryNamesBy(node).length > 0) return true;
  if (!("ifExists" in node)) return false;
  return node.ifExists === "keep" || (node.ifExists === "replace" && node.kind !== "createTable");
}

/**
 * No statement gives a new table both rows and protection, so a script that creates the stage is split for the
 * protection to come between. Earlier DML has no bearing on the columns, so it runs only with the rows. Undefined if
 * any other earlier statement must not come twice.
 */
function emptyFirst({ sql, statements, creations }: Outline, stage: Stage): TwoSteps | undefined {
  const [creation, ...others] = creations;
  if (creation?.kind !== "createTable" || !creation.query || others.length > 0) return undefined;
  // The rows would join those of a table that is there already.
  if (creation.ifExists === "keep" && (stage.isCopy || stage.hasRun)) return undefined;
  const position = statements.findIndex(({ node }) => node === creation);
  const earlier = statements.slice(0, position);
  if (position < 0 || !earlier.every(({ node, writes }) => !writes && (isRepeatable(node) || isDml(node))))
    return undefined;

  // What the script reads of the stage is gone once that is created anew, so it reads a copy.
  const tokens = tokenize(sql.text);
  const reads = statements
    .slice(0, position + 1)
    .flatMap(({ mentions }) => mentions.filter(({ use }) => use === "read"));
  const [table, copy] = [quoteTable(stage.table), reads.length > 0 ? quoteTable(stage.addCompanion()) : ""];
  const copying = `CREATE TABLE ${copy} COPY ${table} ${stage.options}`;
  const toCopy = reads.map((mention) => nameEdit(mention, tokens, copy));
  const { start, end } = creation.range;
  const queryStart = asBefore(creation.query, tokens)?.end ?? end;
  const part = (from: number, to: number): Sql => {
    const within = toCopy.filter(({ range }) => range.start >= from && range.end <= to);
    const edits = within.map(({ range, text }) => ({
      range: { start: range.start - from, end: range.end - from },
      text,
    }));
    return editSql(excerpt(sql, { start: from, end: to }), edits);
  };
  const rows = wrapQuery("SELECT * FROM (\n", part(queryStart, end), "\n)");
  // An ASSERT may be about what the DML does.
  const needed = earlier.map(({ node }) => node).filter((node) => !isDml(node) && node.kind !== "assert");
  const emptied = joinSql([part(start, queryStart), " ", rows, " LIMIT 0"]);
  return {
    create: [
      ...(copy ? [unplacedSql(copying)] : []),
      scriptOf([...needed.map(({ range }) => part(range.start, range.end)), emptied]),
    ],
    fill: joinSql([part(0, start), `INSERT INTO ${table} `, rows, part(end, sql.text.length)]),
  };
}
