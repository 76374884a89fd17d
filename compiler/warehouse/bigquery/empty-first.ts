import { editSql, excerpt } from "../../base/edit-sql.js";
import { joinSql, type Sql } from "../../base/sql.js";
import { quoteTable } from "../../base/table-name.js";
import { tokenize } from "../../googlesql/syntax/index.js";
import { scriptOf } from "../../lower/script.js";
import type { ScriptResult } from "../warehouse.js";
import { asBefore, nameEdit } from "./redirect.js";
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
  const opening = { range: { start: queryStart, end: queryStart }, text: " SELECT * FROM (\n" };
  const emptied = joinSql([editSql(excerpt(sql, { start: 0, end }), [...toCopy, opening]), "\n) LIMIT 0"]);
  return {
    create: [...(copy ? [{ text: copying, origins: [] }] : []), scriptOf([emptied])],
    fill: editSql(sql, [
      ...toCopy,
      { range: { start, end: queryStart }, text: `INSERT INTO ${table}${opening.text}` },
      { range: { start: end, end }, text: "\n)" },
    ]),
  };
}
