import { nodesIn } from "../../../compiler/googlesql/syntax/table-mentions.js";
import { demand } from "./wire.js";

const DML = ["insert", "update", "delete", "merge", "truncate"];

/** What BigQuery refuses in a query job, or may refuse, though the local engine would run it. */
export function checkStatements(job) {
  const { catalog, statements } = job;
  let isInTransaction = false;
  for (const node of nodesIn(statements)) {
    if (DML.includes(node.kind)) catalog.demandBilling("DML queries are not allowed in the free tier.");
    if (node.kind === "transaction")
      isInTransaction = /^begin/i.test(job.config.query.slice(node.range.start, node.range.end));
    demand(node.kind !== "assert" || !isInTransaction, "ASSERT is not supported in a transaction.", "invalidQuery");
    const model = node.kind === "createTable" && node.model && catalog.find(job.nameOf(node.model.path));
    demand(!model?.hasFineGrainedChanges, "A table with fine-grained mutations cannot be cloned.", "invalidQuery");
  }
}
