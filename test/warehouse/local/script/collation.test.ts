import { describe, test } from "@jest/globals";
import { check } from "./support.js";

const FRUIT = `CREATE TABLE d.t (n INT64, ci STRING COLLATE 'und:ci', plain STRING, tags ARRAY<STRING COLLATE 'und:ci'>);
  INSERT d.t VALUES (1, 'fig', 'fig', ['x']), (2, 'FIG', 'FIG', ['X', 'y']), (3, 'Pear', 'Pear', []), (4, 'fíg', 'fíg', []),
    (5, NULL, NULL, []);\n`;

describe("und:ci ignores case, but not accents", () => {
  test.each([
    [
      "SELECT COUNTIF(ci = 'Fig'), COUNTIF(plain = 'Fig'), COUNTIF(ci > 'g'), COUNTIF(ci IN ('PEAR', 'x')) FROM d.t",
      ["2,0,1,1"],
    ],
    [
      "SELECT STRING_AGG(ci ORDER BY ci, n), COUNT(DISTINCT ci), MAX(ci), MAX(plain) FROM d.t",
      ["fig,FIG,fíg,Pear,3,Pear,fíg"],
    ],
    [
      "SELECT LOWER(ci), COUNT(*) FROM d.t GROUP BY ROLLUP (ci) ORDER BY ci DESC, 2",
      ["pear,1", "fíg,1", "fig,2", "null,1", "null,5"],
    ],
    [
      "SELECT RANK() OVER (ORDER BY ci), COUNT(*) OVER (PARTITION BY ci) FROM d.t ORDER BY n",
      ["2,2", "2,2", "5,1", "4,1", "1,1"],
    ],
    ["SELECT COUNT(*) FROM d.t AS a JOIN d.t AS b ON a.ci = b.plain", ["6"]],
    ["SELECT COUNT(*) FROM d.t WHERE plain IN (SELECT COLLATE('PEAR', 'und:ci'))", ["1"]],
    ["SELECT COUNT(*) FROM d.t WHERE (ci, plain) = ('Fig', 'fig')", ["1"]],
    ["SELECT COUNT(*) FROM (SELECT DISTINCT tag FROM d.t, UNNEST(tags) AS tag)", ["2"]],
    ["SELECT COUNT(*) FROM (SELECT ci FROM d.t UNION DISTINCT SELECT 'PEAR')", ["4"]],
    ["SELECT ci FROM d.t EXCEPT DISTINCT SELECT 'Fig' ORDER BY 1", ["null", "fíg", "Pear"]],
    ["SELECT LOWER(ci) FROM (SELECT ci FROM d.t INTERSECT DISTINCT SELECT 'PEAR')", ["pear"]],
    [
      "SELECT NULLIF(ci, 'pear'), CASE ci WHEN 'PEAR' THEN 1 END, GREATEST(ci, 'a'), LEAST(ci, 'a') FROM d.t WHERE n = 3",
      ["null,1,Pear,a"],
    ],
    [
      "SELECT ci LIKE 'F_G', STARTS_WITH(ci, 'FI'), STRPOS(ci, 'Í'), REPLACE(ci, 'G', '!'), SPLIT(ci, 'Í') FROM d.t WHERE n = 4",
      ['true,false,2,fí!,["f","g"]'],
    ],
    ["SELECT COLLATE('Straße', 'und:ci') LIKE '%SS%'", /does not support searching text that holds "ß"/],
    ["SELECT REGEXP_CONTAINS(ci, 'f') FROM d.t", /does not support REGEXP_CONTAINS/],
    ["SELECT COLLATE(plain, 'de:ci') FROM d.t", /must be the literal 'und:ci' or ''/],
  ])("%s", (script, expected) => check(FRUIT + script, expected));
});

describe("a collation passes on", () => {
  test.each([
    [
      "SELECT ci || '!' = 'PEAR!', STRUCT(ci AS f).f = 'PEAR', CAST(ci AS STRING) = 'PEAR', COLLATE(ci, '') = 'PEAR' FROM d.t WHERE n = 3",
      ["true,true,false,false"],
    ],
    [
      "CREATE VIEW d.v AS FROM d.t; CREATE TABLE d.u AS FROM d.v; DELETE d.u WHERE ci = 'Fig'; SELECT COUNT(*) FROM d.u",
      ["3"],
    ],
    [
      "WITH RECURSIVE r AS (SELECT ci, n FROM d.t WHERE n = 3 UNION ALL SELECT ci, n + 1 FROM r WHERE ci = 'PEAR' AND n < 5) SELECT MAX(n) FROM r",
      ["5"],
    ],
    [
      `ALTER SCHEMA d SET DEFAULT COLLATE 'und:ci'; CREATE TABLE d.u (a STRING, b STRING COLLATE '');
      ALTER TABLE d.u ADD COLUMN c STRING; ALTER TABLE d.u SET DEFAULT COLLATE ''; ALTER TABLE d.u ADD COLUMN e STRING;
      INSERT d.u VALUES ('x', 'x', 'x', 'x'); SELECT a = 'X', b = 'X', c = 'X', e = 'X' FROM d.u`,
      ["true,false,true,false"],
    ],
  ])("%s", (script, expected) => check(FRUIT + script, expected));
});
