import { describe, expect, test } from "@jest/globals";
import { meaningOfSections } from "../../compiler/format/compare.js";
import { formatFile } from "../../compiler/format/index.js";
import { sectionsOfFile } from "../../compiler/format/sqlx.js";

const lines = (...all) => all.map((line) => `${line}\n`).join("");
const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

/** Also as Windows saves it, and a second time. */
async function check(text, expected, path = "a.sqlx") {
  expect(await formatFile({ path, text })).toEqual({ text: expected });
  expect(await formatFile({ path, text: expected })).toEqual({ text: expected });
  expect(await formatFile({ path, text: saved(`${text}\n`) })).toEqual({ text: saved(expected) });
}

describe("SQL", () => {
  test("gives each clause a line, and each column", () =>
    check(
      "with a as (select 1 as x from t) select x,sum(y)over(partition by x order by y rows between 1 preceding and current row) s from a left join b using(x) where x>1 and y between 1 and 2 group by 1,2 limit 5 offset 1",
      lines(
        "WITH a AS (",
        "  SELECT 1 AS x",
        "  FROM t",
        ")",
        "SELECT",
        "  x,",
        "  sum(y) OVER (PARTITION BY x ORDER BY y ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) s",
        "FROM a",
        "LEFT JOIN b USING (x)",
        "WHERE x > 1 AND y BETWEEN 1 AND 2",
        "GROUP BY 1, 2",
        "LIMIT 5 OFFSET 1",
      ),
    ));

  test("stacks many conditions and branches", () =>
    check(
      "select case when a then 1 when b then 2 end from t join u on a and b and c where x in (select 1 from v) or y or z",
      lines(
        "SELECT",
        "  CASE",
        "    WHEN a THEN 1",
        "    WHEN b THEN 2",
        "  END",
        "FROM t",
        "JOIN u",
        "  ON a",
        "  AND b",
        "  AND c",
        "WHERE",
        "  x IN (SELECT 1 FROM v)",
        "  OR y",
        "  OR z",
      ),
    ));

  test("breaks what is too long, from the outside in", () => {
    const [a, b] = ["a".repeat(50), "b".repeat(50)];
    return check(
      `select f(g(${a}), ${b}) + ${b} as x`,
      lines("SELECT", "  f(", `    g(${a}),`, `    ${b}`, "  )", `    + ${b} AS x`),
    );
  });

  test.each([
    ["select a-b,- 1,a- -b,- -c,x [ offset(0) ] . y", "SELECT a - b, -1, a - -b, - -c, x[offset(0)].y"],
    [
      "select cast(x as array < struct<a int64> >), a>>2, a<b",
      "SELECT CAST(x AS ARRAY<STRUCT<a int64>>), a >> 2, a < b",
    ],
    [
      "select values, offset, update, t.select, `from`, date, row",
      "SELECT values, offset, update, t.select, `from`, date, row",
    ],
    ["select a is distinct from b, extract(day from d)", "SELECT a IS DISTINCT FROM b, EXTRACT(day FROM d)"],
    ["from   my-project-1.2024_sales.all", "FROM my-project-1.2024_sales.all"],
    ["select r'\\d  --', `a--b`,  1e-3", "SELECT r'\\d  --', `a--b`, 1e-3"],
    ["with offset as (x)", "WITH offset AS (x)"],
  ])("keeps names and operators whole: %s", (text, expected) => check(text, lines(expected)));

  test("indents scripts", () =>
    check(
      "declare n int64;begin while n<3 do if n=1 then insert into d.t values (1);else delete from d.t where true;end if;end while;exception when error then raise;end",
      lines(
        "DECLARE n int64;",
        "BEGIN",
        "  WHILE n < 3 DO",
        "    IF n = 1 THEN",
        "      INSERT INTO d.t",
        "      VALUES (1);",
        "    ELSE",
        "      DELETE FROM d.t",
        "      WHERE TRUE;",
        "    END IF;",
        "  END WHILE;",
        "EXCEPTION WHEN ERROR THEN",
        "  RAISE;",
        "END",
      ),
    ));

  test("lays out MERGE and pipes", () =>
    check(
      "merge d.t using s on a=b when matched then update set a=1 when not matched then insert row;from t|>where a|>aggregate count(*) group by b",
      lines(
        "MERGE d.t",
        "USING s",
        "ON a = b",
        "WHEN MATCHED THEN",
        "  UPDATE SET a = 1",
        "WHEN NOT MATCHED THEN",
        "  INSERT ROW;",
        "FROM t",
        "|> WHERE a",
        "|> AGGREGATE count(*) GROUP BY b",
      ),
    ));

  test("keeps comments where they were, and one blank line", () =>
    check(
      "# top\nselect a -- first\n-- about b\n, f(/* in */ b\n-- last\n)\n\n\n\n, c from t -- end",
      lines(
        "# top",
        "SELECT",
        "  a, -- first",
        "  -- about b",
        "  f( /* in */",
        "    b",
        "    -- last",
        "  ),",
        "",
        "  c",
        "FROM t -- end",
      ),
    ));
});

describe("what people write", () => {
  const values = Array.from({ length: 12 }, (_, index) => `'value ${index}'`);

  test("THEN follows the bracket that closes a long list", () =>
    check(
      `select case when x in (${values.join()}) then 1 when f(x) then '${"a".repeat(90)}' end`,
      lines(
        "SELECT",
        "  CASE",
        "    WHEN x IN (",
        `      ${values.slice(0, 8).join(", ")},`,
        `      ${values.slice(8).join(", ")}`,
        "    ) THEN 1",
        "    WHEN f(x)",
        `      THEN '${"a".repeat(90)}'`,
        "  END",
      ),
    ));

  test("a long description stays beside its key", () => {
    const description = `description: "${"word ".repeat(30)}"`;
    return check(`config { ${description} }`, lines("config {", `  ${description},`, "}"));
  });

  test.each([
    ["select a\n, b\n-- , c\n, d\nfrom t", lines("SELECT", "  a,", "  b", "  -- , c", "  , d", "FROM t")],
    ["select a\n-- + b\n, d from t", lines("SELECT", "  a", "  -- + b", "  , d", "FROM t")],
    ["select a from t\n-- where b\n;", lines("SELECT a", "FROM t", "-- where b", ";")],
  ])("code that is commented out can be restored: %j", (text, expected) => check(text, expected));

  test("a ${} of several lines moves with its SQL", () =>
    check(
      "select a,\n        ${f(\n          b,\n        )}\nfrom t\n    ${when(c, `\n      WHERE d\n        AND e\n    `)}",
      lines("SELECT", "  a,", "  ${f(", "    b,", "  )}", "FROM t", "${when(c, `", "  WHERE d", "    AND e", "`)}"),
    ));

  test.each(["${quote(`a  \n      b`)}", '${when(c, `"""a\n      b"""`)}', "${tag`a\n      b`}"])(
    "but not the lines whose spaces may count: %j",
    (hole) => check(`select 1, ${hole}`, lines("SELECT", "  1,", `  ${hole}`)),
  );
});

test.each([
  [{ keywordCase: "lower" }, "INSERT INTO t Select A", lines("insert into t", "select A")],
  [{ keywordCase: "preserve" }, "Insert INTO t Select A", lines("Insert INTO t", "Select A")],
  [
    { commas: "leading" },
    "select a, -- one\nf(b,c),\n\nd,\n-- e,\ng from t",
    lines("SELECT", "  a -- one", "  , f(b, c)", "", "  , d,", "  -- e,", "  g", "FROM t"),
  ],
  [
    { width: 40 },
    `js { f(${"a".repeat(40)}) }\nselect ${"b".repeat(40)}`,
    lines("js {", "  f(", `    ${"a".repeat(40)},`, "  );", "}", "", "SELECT", `  ${"b".repeat(40)}`),
  ],
] as const)("the settings %j", async (settings, text, expected) => {
  expect(await formatFile({ path: "a.sqlx", text }, settings)).toEqual({ text: expected });
  expect(await formatFile({ path: "a.sqlx", text: expected }, settings)).toEqual({ text: expected });
});

describe("holes", () => {
  test("keep their text, and what touches them", () =>
    check(
      'select ${ a }.x,t_${b}-dev,"${ c("}") }" from ${ref("t")}\nwhere a=${d}',
      lines("SELECT", "  ${ a }.x,", "  t_${b}-dev,", '  "${ c("}") }"', 'FROM ${ref("t")}', "WHERE a = ${d}"),
    ));

  test("keep the line end after them, as they may end in a comment", () =>
    check("select f(${a}\n), ${b}\n, c", lines("SELECT", "  f(", "    ${a}", "  ),", "  ${b}", "  , c")));

  test("may be clauses, conditions or half of a pair of brackets", () =>
    check(
      "select * from t\n${when(x, `WHERE\n a`)}\nhaving b\n${when(x, 'AND (c')} )",
      lines("SELECT *", "FROM t", "${when(x, `WHERE", "  a`)}", "HAVING", "  b", "  ${when(x, 'AND (c')} )"),
    ));
});

describe("blocks", () => {
  test("are laid out around strings that stay as written", () =>
    check(
      "-- why\nconfig {type:'table','tags':[\"a\"]}js {const a=`x\n y`,n=0XA // hex\n}post_operations {update t set a='''1  \n 2''' where b\n---\n}input \"a\",\"b\" {}incremental_where {update>1}",
      lines(
        "-- why",
        "config { type: 'table', 'tags': [\"a\"] }",
        "",
        "js {",
        "  const a = `x",
        " y`,",
        "    n = 0XA; // hex",
        "}",
        "",
        "post_operations {",
        "  UPDATE t",
        "  SET",
        "    a = '''1  ",
        " 2'''",
        "  WHERE b",
        "  ---",
        "}",
        "",
        'input "a", "b" {}',
        "",
        "incremental_where {",
        "  update > 1",
        "}",
      ),
    ));

  test("JavaScript and TypeScript files are formatted too", async () => {
    await check("module.exports={a:'b'}", "module.exports = { a: 'b' };\n", "a.js");
    await check("const a:number=1", "const a: number = 1;\n", "a.ts");
  });
});

test.each([
  ["select 'a\nfrom t", "this quote is never closed", 1],
  ["select\n1 % 2", "% has no meaning", 2],
  ["config {\n type: }", "its JavaScript cannot be read", 2],
  ["select ${a", "never closed", 1],
  ['select 1\n${when(dev, "--")} + 2', "into a comment", 2],
  ["# config { type: 'view' } select  1", "middle of a word or a comment", 1],
  [`select ${"(".repeat(300)}`, "nested more than 250", 1],
])("leaves %j alone, and says why", async (text, reason, line) => {
  expect(await formatFile({ path: "a.sqlx", text })).toMatchObject({
    text,
    problem: { message: expect.stringContaining(reason), place: { line } },
  });
});

test.each([
  ["select a", "select A"],
  ["select 'a'", "select 'a '"],
  ["select 1 -- a\n", "select 1"],
  ["select a- -b", "select a--b"],
  ["select ${a}b", "select ${a} b"],
  ["from a-b.c", "from a - b.c"],
  ["js { a = 1 // b\n}", "js { a = 1 }"],
  ["js { a = `b` }", "js { a = ` b` }"],
  ["js { (a + b) * c }", "js { a + b * c }"],
])("the comparison tells %j from %j", async (...texts) => {
  const [a, b] = await Promise.all(
    texts.map((text) => ({ path: "a.sqlx", text })).map((file) => meaningOfSections(file, sectionsOfFile(file))),
  );
  expect(a).not.toBe(b);
});
