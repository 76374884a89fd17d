import { UserError } from "../../base/diagnostic.js";
import { fullName } from "../../base/table-name.js";
import { isPartitionedJob, partitionQueries } from "../../lower/partitions.js";
import { periodsIn } from "../../lower/periods.js";
import type { Action, Body, TestSubject } from "../../model/action.js";

/** The subject's body, or that for one partition of a job: its bounds filled in, and its inputs cut to their windows. */
export function bodyForPartition({ body, inputs, partition }: TestSubject, table: Action | undefined): Body {
  if (partition === undefined) return body;
  if (!table || !isPartitionedJob(table)) {
    throw new UserError({ code: "misplaced-key", message: "partition is for a test of a table with partitionInputs." });
  }
  const { partitioning } = table;
  const periods = periodsIn(partition, partitioning.grain);
  if (!periods || periods.first !== periods.last) {
    const message = `partition must name one ${partitioning.grain}, which "${partition}" does not.`;
    throw new UserError({ code: "wrong-value", message, hint: "Write it like 2024-12-13, 2024-12 or 2024-12-13T05." });
  }
  const windows = partitioning.inputs.flatMap((window) =>
    inputs
      .filter((input) => input.table && fullName(input.table) === fullName(window.table))
      .map(({ placeholder }) => ({ ...window, table: placeholder })),
  );
  const queryFor = partitionQueries({ ...table, body, partitioning: { ...partitioning, inputs: windows } });
  return { ...body, query: queryFor(periods.first) };
}
