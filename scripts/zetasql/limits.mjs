// What this ZetaSQL, of August 2023, cannot judge. Each entry gives the cause, then a pattern for ZetaSQL's message, and
// perhaps one for the SQL. Keep them narrow, as a statement that matches is never counted as an error. Add one only for
// what BigQuery's documentation shows to be right.
const LIMITS = [
  ["pipe syntax is newer", /^Syntax error/, /\|>|(^|\bAS)\s*FROM\b/],
  ["GROUP BY ALL is newer", /^GROUP BY ALL is not supported/],
  ["an INTERVAL value outside a call is newer", /^Unexpected INTERVAL expression/],
  // These are gaps in catalog.mjs. Only a project's own SQL meets them.
  ["table functions and procedures are not in the catalog", /^(Table-valued function|Procedure) not found/],
  ["that view of INFORMATION_SCHEMA is not in the catalog", /^Table not found: \S*INFORMATION_SCHEMA/],
];

/** The cause, or undefined if ZetaSQL's objection stands. */
export function limitOf({ message, sql, followsUnjudged, catalog }) {
  const [, missing] = /^Function not found: ([^\s;]+)/.exec(message.replaceAll("`", "")) ?? [];
  if (missing && catalog.untypedFunctions.has(catalog.fullName([missing])))
    return "it calls a function with no fixed types";
  const [cause] = LIMITS.find(([, ofMessage, ofSql = /^/]) => ofMessage.test(message) && ofSql.test(sql)) ?? [];
  if (cause || !followsUnjudged) return cause;
  return /not found|Unrecognized name/.test(message) ? "it uses what an unjudged statement makes" : undefined;
}
