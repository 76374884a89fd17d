import { editSql } from "../../base/edit-sql.js";
import { excerpt, joinSql, type Sql } from "../../base/sql.js";
import { quoteTable } from "../../base/table-name.js";
import { nameEdit } from "../../environment/index.js";
import { tokenize } from "../../googlesql/syntax/index.js";
import { wrapQuery } from "../../googlesql/syntax/wrap-query.js";
import { scriptOf } from "../../lower/script.js";
import type { ScriptResult } from "../warehouse.js";
import { asBefore } from "./redirect.js";
import { outlineScript, temporaryNamesBy, type Outline } from "./script-outline.js";
import type { Stage, Staging } from "./stage.js";

interface TwoSteps {
  /** Creates the stage without rows. */
  readonly create: readonly Sql[];
  /** The whole script, which now inserts the rows where it created the stage. */
  readonly fill: Sql;
}

/** Runs a script that creates the stage, so that its rows are never there without their protection. */
export async function createProtected(script: Sql, { target, stage, session }: Staging): Promise<ScriptResult> {
  const steps = emptyFirst(outlineScript(script, { ...target, table: stage.table }), stage);
  if (!steps) return session.execute(script).finally(() => stage.protect(session));
  for (const step of steps.create) await session.execute(step);
  await stage.protect(session);
  return session.execute(steps.fill);
}

/**
 * No statement gives a new table both rows and protection, so a script that creates the stage is split for the
 * protection to come between. Undefined if an earlier statement has a lasting effect, which must not come twice.
 */
function emptyFirst({ sql, statements, creations }: Outline, stage: Stage): TwoSteps | undefined {
  const [creation, ...others] = creations;
  if (creation?.kind !== "createTable" || !creation.query || others.length > 0) return undefined;
  // The rows would join those of a table that is there already.
  if (creation.ifExists === "keep") return undefined;
  const position = statements.findIndex(({ node }) => node === creation);
  const leavesNoTrace = statements
    .slice(0, position)
    .every(({ node }) => node.kind === "set" || node.kind === "assert" || temporaryNamesBy(node).length > 0);
  if (position < 0 || !leavesNoTrace) return undefined;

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
  const emptied = joinSql([part(0, queryStart), " ", rows, " LIMIT 0"]);
  return {
    create: [...(copy ? [{ text: copying, origins: [] }] : []), scriptOf([emptied])],
    fill: joinSql([part(0, start), `INSERT INTO ${table} `, rows, part(end, sql.text.length)]),
  };
}
