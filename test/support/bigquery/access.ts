import { tokenize } from "../../../compiler/googlesql/syntax/index.js";
import { shown } from "./catalog.js";
import { demand } from "./wire.js";

/** Records a statement about a table's grants, row access policies or indexes in its `details`. */
export function recordAccess(construct, text, details) {
  const tokens = tokenize(text);
  const members = tokens
    .filter(({ kind, text }) => kind === "string" && text.includes(":"))
    .map(({ text }) => text.slice(1, -1));
  const name = tokens[tokens.findIndex(({ key }) => key === "ON") - 1]?.text;
  const mayExist = tokens.some(({ key }) => key === "REPLACE" || key === "EXISTS");
  const others = details.rowPolicies.filter((policy) => policy.name !== name);
  if (construct === "GRANT") details.grants.push({ role: tokens[1].text.slice(1, -1), members });
  if (construct === "DROP ALL ROW ACCESS POLICIES") details.rowPolicies = [];
  if (construct === "DROP ROW ACCESS POLICY") {
    demand(others.length > 0, "Dropping the last row access policy would open the table. Use DROP ALL.");
    details.rowPolicies = others;
  }
  if (/^CREATE \w+ INDEX$/.test(construct)) {
    demand(
      mayExist || !details.indexes?.includes(construct),
      `${shown(details.table)} has such an index.`,
      "duplicate",
    );
    details.indexes = [...new Set(details.indexes).add(construct)];
  }
  if (construct !== "CREATE ROW ACCESS POLICY") return;
  const exists = others.length < details.rowPolicies.length;
  demand(mayExist || !exists, `Already Exists: Row access policy ${name} on ${shown(details.table)}`, "duplicate");
  // Between the old policy and the new one, the table has none.
  details.wasExposed ||= exists && others.length === 0;
  details.rowPolicies = [...others, { name, members }];
}
