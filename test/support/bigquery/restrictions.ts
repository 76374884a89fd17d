import { tokenize } from "../../../compiler/googlesql/syntax/index.js";
import { nodesIn } from "../../../compiler/googlesql/syntax/table-mentions.js";
import { demand } from "./wire.js";

const DML = ["insert", "update", "delete", "merge", "truncate"];

/** What BigQuery refuses in a query job, or may refuse, though the local engine would run it. */
export function checkStatements(job) {
  const { catalog, statements } = job;
  const words = tokenize(job.config.query)
    .map(({ key }) => key)
    .join(" ");
  demand(
    !/(FROM|JOIN|IN|EXISTS|ALL)( \()+ WITH RECURSIVE/.test(words),
    "WITH RECURSIVE is only allowed at the top level.",
    "invalidQuery",
  );
  let isInTransaction = false;
  for (const node of nodesIn(statements)) {
    if (DML.includes(node.kind)) catalog.demandBilling("DML queries are not allowed in the free tier.");
    if (node.kind === "transaction")
      isInTransaction = /^begin/i.test(job.config.query.slice(node.range.start, node.range.end));
    demand(node.kind !== "assert" || !isInTransaction, "ASSERT is not supported in a transaction.", "invalidQuery");
    for (const { kind, name, change } of node.kind === "alter" ? node.actions : []) {
      const { primaryKey } = catalog.find(job.nameOf(node.name))?.settings.tableConstraints ?? {};
      const isKeyed = kind === "rename" || (change?.kind === "rename" && primaryKey?.columns.includes(name.name));
      demand(!primaryKey || !isKeyed, "Neither a primary key nor its table can be renamed.", "invalidQuery");
      const altered = change?.kind === "rename" && catalog.find(job.nameOf(node.name));
      if (!altered) continue;
      const { timePartitioning, rangePartitioning, clustering } = altered.settings;
      const layout = [timePartitioning?.field, rangePartitioning?.field, ...(clustering?.fields ?? [])];
      demand(
        !layout.includes(name.name) && altered.rowPolicies.length === 0,
        "The column cannot be renamed.",
        "invalidQuery",
      );
    }
    const model = node.kind === "createTable" && node.model && catalog.find(job.nameOf(node.model.path));
    demand(!model?.hasFineGrainedChanges, "A table with fine-grained mutations cannot be cloned.", "invalidQuery");
  }
}
