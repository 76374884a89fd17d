import { beforeAll, describe, expect, test } from "@jest/globals";
import { inferSources } from "../../compiler/analysis/infer/index.js";
import { makeUpTables } from "../../compiler/synthetic/index.js";
import { compileFiles } from "../support/compile.js";
import { actionIn, project } from "../support/project.js";

const table = (sql: string, config = ""): string => `config { type: "table", ${config} }\n${sql}`;

// Each reads tables of its own, written as $a and $b, and must give rows.
const QUERIES = {
  joins_and_filters:
    "SELECT 1 n FROM $a a JOIN $b b ON a.ref = b.code WHERE a.state = 'paid' AND b.size > 900 AND NOT b.gone",
  filters_in_steps:
    "WITH paid AS (SELECT * FROM $a WHERE state = 'paid') SELECT * FROM paid WHERE land IN ('PE', 'CL')",
  case_label:
    "SELECT * FROM (SELECT CASE WHEN points > 5000 THEN 'gold' ELSE 'plain' END AS tier FROM $a) WHERE tier = 'gold'",
  patterns: String.raw`SELECT * FROM $a WHERE path LIKE '/shop/%' AND REGEXP_CONTAINS(sku, r'^[A-Z]{2}-\d+$')`,
  old_window: "SELECT * FROM $a WHERE sold BETWEEN '2011-03-01' AND '2011-03-02' AND EXTRACT(YEAR FROM paid_at) = 2012",
  recent_window: "SELECT * FROM $a WHERE seen > TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 2 HOUR)",
  yesterday: "SELECT * FROM $a WHERE DATE(seen, 'America/Lima') = CURRENT_DATE() - 1",
  one_after_another: "SELECT * FROM $a WHERE opened_at < answered_at",
  casts:
    "SELECT CAST(TRIM(a) AS INT64) a, CAST(LOWER(b) AS DATE) b, PARSE_DATE('%d/%m/%Y', c) c, CAST(TRIM(d) AS BOOL) d FROM $a",
  pieces:
    "SELECT PARSE_DATETIME('%Y%m%d%H%M', d || hm) a, DATE(CONCAT(SUBSTR(t, 7, 4), '-', SUBSTR(t, 4, 2), '-01')) b FROM $a",
  split: "SELECT CAST(SPLIT(path, '/')[OFFSET(2)] AS INT64) AS third FROM $a",
  json: "SELECT 1 n FROM $a, UNNEST(JSON_QUERY_ARRAY(doc, '$.lines')) l WHERE CAST(JSON_VALUE(l, '$.n') AS INT64) > 70",
  parameters: `SELECT 1 n FROM $a WHERE (SELECT p.v FROM UNNEST(ps) p WHERE p.k = 'x') = 'on'
    AND CAST((SELECT TRIM(p.v) FROM UNNEST(ps) p WHERE p.k = 'y') AS INT64) > 0`,
  json_parameters: `SELECT CAST((SELECT JSON_VALUE(p, '$.v') FROM UNNEST(JSON_QUERY_ARRAY(doc)) p WHERE JSON_VALUE(p, '$.k') = 'n') AS INT64) n,
    CAST((SELECT JSON_VALUE(p, '$.v') FROM UNNEST(JSON_QUERY_ARRAY(doc)) p WHERE JSON_VALUE(p, '$.k') = 'b') AS BOOL) b FROM $a`,
  guarded_part: "SELECT IF(t LIKE '%.%', CAST(SPLIT(t, '.')[OFFSET(0)] AS DATETIME), NULL) AS moment FROM $a",
  scalar_subqueries: "SELECT x, (SELECT v FROM $b WHERE name = 'rate') AS v, (SELECT w FROM $c) AS w FROM $a",
  unmatched: "SELECT a.k FROM $a a LEFT JOIN $b b ON a.k = b.k WHERE b.k IS NULL",
  large_groups: "SELECT kind FROM $a GROUP BY kind HAVING COUNT(*) >= 15",
  lookup: "SELECT x FROM $a JOIN (SELECT 'north' AS side UNION ALL SELECT 'south') USING (side)",
  ingestion: "SELECT x FROM $a WHERE _PARTITIONDATE = '2020-02-02'",
  shards: "SELECT x FROM `raw.log_*` WHERE _TABLE_SUFFIX = FORMAT_DATE('%Y%m%d', CURRENT_DATE() - 40)",
  ga4: `SELECT PARSE_DATE('%Y%m%d', event_date) AS day, i.price FROM \`analytics_1.events_*\`, UNNEST(items) i
    WHERE event_name = 'refund' AND (SELECT value.int_value FROM UNNEST(event_params) WHERE key = 'ga_session_id') IS NOT NULL`,
};

describe("made-up rows get through", () => {
  let report;
  beforeAll(async () => {
    const files = Object.entries(QUERIES).map(([name, sql]) => [
      name,
      table(sql.replace(/\$([abc])\b/g, `raw.${name}_$1`)),
    ]);
    const checks =
      'assertions: { uniqueKey: ["k"], nonNull: ["note"], rowConditions: ["size > 100", "state IN (\'a\', \'b\')"] }';
    const audited = table(
      "SELECT *, IFNULL(note, '') AS shown FROM raw.left UNION ALL SELECT *, '' FROM raw.`right`".replace(
        "left",
        "`left`",
      ),
      checks,
    );
    report = await project({ ...Object.fromEntries(files), audited }).run({ synthetic: true });
  }, 60_000);

  test.each(Object.keys(QUERIES))("%s", (name) => {
    expect(actionIn(report, name)).toMatchObject({ status: "built", diagnostics: [] });
    expect(actionIn(report, name).rows).toBeGreaterThan(0);
  });

  test("a table's assertions, even on the key of a union", () => {
    expect(report.actions.filter(({ type }) => type === "assertion").map(({ status }) => status)).toEqual([
      "passed",
      "passed",
    ]);
  });
});

describe("the rows themselves", () => {
  const sql = `SELECT o.id, c.email, IFNULL(o.coupon, 'none') AS coupon, CASE o.state WHEN 'new' THEN 1 WHEN 'sent' THEN 2 END AS step
    FROM raw.orders o JOIN raw.customers c ON o.customer_id = c.id WHERE o.ordered_on > '2020-01-01' AND o.channel = 'web'`;
  const rowsOf = (now: string, rowCount?: number) => {
    const inference = inferSources(compileFiles({ "a.sqlx": table(sql) }).graph, { now: new Date(now) });
    return Object.fromEntries(makeUpTables(inference, { rowCount }).map(({ table, rows }) => [table.name, rows]));
  };
  const { orders, customers } = rowsOf("2025-06-10T08:00Z");
  const distinct = (rows, name: string) => new Set(rows.map((row) => row[name]));

  test("are few, and the same all day", () => {
    expect(orders.length).toBeLessThan(30);
    expect(rowsOf("2025-06-10T21:30Z")).toEqual({ orders, customers });
    expect(rowsOf("2025-06-10T08:00Z", 3).orders).toHaveLength(3);
  });

  test("have unique keys, and foreign keys that match and repeat", () => {
    expect(distinct(orders, "id").size).toBe(orders.length);
    expect(distinct(orders, "customer_id").size).toBeLessThan(orders.length);
    expect([...distinct(customers, "id")]).toEqual(expect.arrayContaining([...distinct(orders, "customer_id")]));
  });

  test("take every branch, fail the filter sometimes, and lack some optional values", () => {
    expect([...distinct(orders, "state")]).toEqual(expect.arrayContaining(["new", "sent"]));
    expect(distinct(orders, "channel").size).toBeGreaterThan(1);
    expect(distinct(orders, "coupon")).toContain(null);
    expect(customers[0].email).toBe("person1@example.com");
  });
});
