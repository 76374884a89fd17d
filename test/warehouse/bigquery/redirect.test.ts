import { expect, test } from "@jest/globals";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { obstacleInScript } from "../../../compiler/warehouse/bigquery/obstacles.js";
import { redirectScript } from "../../../compiler/warehouse/bigquery/redirect.js";
import { outlineScript } from "../../../compiler/warehouse/bigquery/script-outline.js";

const subject = { table: { project: "p", dataset: "d", name: "t" }, defaultProject: "p" };
const stage = { project: "p", dataset: "d", name: "s" };

/** The turned script, with S for the stage and X for its expiry, or else the obstacle. */
function turned(text, isStaged = false) {
  const outline = outlineScript(sqlFromText(text), subject);
  const obstacle = obstacleInScript(outline, subject, isStaged);
  if (obstacle) return `refused: ${obstacle.reason}`;
  const { script, needsCopy, deferred } = redirectScript(outline, { subject, stage, expiresAt: 0, isStaged });
  const shown = script.text.replaceAll("`p.d.s`", "S").replace(/expiration_timestamp = TIMESTAMP '1970.*?'/g, "X");
  return [needsCopy && "copy", shown.trim(), ...deferred.map((later) => `later ${later.text}`)]
    .filter(Boolean)
    .join(" | ");
}

test.each([
  [
    "SELECT 'p.d.t', d.t.x /* d.t */ FROM d.tt AS d, q.d.t, d.T",
    "SELECT 'p.d.t', d.t.x /* d.t */ FROM d.tt AS d, q.d.t, d.T",
  ],
  ["SELECT * FROM `p.d.t`, `p`.d.`t` AS b, f(TABLE d.t)", "SELECT * FROM S, S AS b, f(TABLE S)"],
  ["SELECT t.x FROM d.t", "SELECT t.x FROM S AS `t`"],
  ["SELECT `p.d.t`.x FROM `p.d.t`", "SELECT `p.d.t`.x FROM S AS `p.d.t`"],
  ["DELETE d.t WHERE t.x IN (SELECT x FROM d.t u)", "DELETE S AS `t` WHERE t.x IN (SELECT x FROM S u)"],
  ["FROM d.t FOR SYSTEM_TIME AS OF @then", "FROM d.t FOR SYSTEM_TIME AS OF @then"],
])("once there is a stage, %s", (text, expected) => expect(turned(text, true)).toBe(expected));

test.each([
  [
    "SET x = (FROM d.t); CREATE OR REPLACE TABLE d.t AS FROM d.t; FROM d.t",
    "SET x = (FROM d.t); CREATE OR REPLACE TABLE S OPTIONS (X) AS FROM d.t; FROM S",
  ],
  [
    "CREATE OR REPLACE TABLE d.t OPTIONS (a = 1) AS (SELECT 1 AS n)",
    "CREATE OR REPLACE TABLE S OPTIONS (X, a = 1) AS (SELECT 1 AS n) | later ALTER TABLE `p.d.t` SET OPTIONS (a = 1)",
  ],
  [
    "CREATE OR REPLACE VIEW d.t OPTIONS () AS WITH w AS (SELECT 1) FROM w",
    "CREATE OR REPLACE VIEW S OPTIONS (X) AS WITH w AS (SELECT 1) FROM w",
  ],
  [
    "CREATE TABLE IF NOT EXISTS d.t (n INT64); INSERT d.t VALUES (1)",
    "copy | CREATE TABLE IF NOT EXISTS S (n INT64) OPTIONS (X); INSERT S VALUES (1)",
  ],
  ["IF TRUE THEN TRUNCATE TABLE d.t; END IF", "copy | IF TRUE THEN TRUNCATE TABLE S; END IF"],
  [
    "CREATE SNAPSHOT TABLE d.a CLONE d.t; TRUNCATE TABLE d.t; CREATE SNAPSHOT TABLE d.b CLONE d.t;",
    "copy | CREATE SNAPSHOT TABLE d.a CLONE d.t; TRUNCATE TABLE S; | later CREATE SNAPSHOT TABLE d.b CLONE d.t",
  ],
  ["CALL d.tidy()", "refused: a procedure could change the published table"],
  ["ALTER TABLE d.u RENAME TO t", "refused: a staged table cannot be renamed"],
  ["LOAD DATA INTO d.t FROM FILES (format = 'CSV')", "refused: LOAD DATA cannot act on a staged table"],
  [
    "DECLARE who STRING; GRANT `r` ON TABLE d.t TO who",
    "refused: this statement must wait for the publishing, but who ends with the script",
  ],
])("at first, %s", (text, expected) => expect(turned(text)).toBe(expected));
