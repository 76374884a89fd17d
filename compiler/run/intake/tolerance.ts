import { grouped } from "../../base/counts.js";
import { UserError } from "../../base/diagnostic.js";
import { quoteTable, shortName } from "../../base/table-name.js";
import { rowIdentity } from "../../lower/append.js";
import { fromConfig } from "../../lower/script.js";
import type { ScreenedAction } from "../../model/action.js";
import { errorTableOf, REASON_COLUMN } from "../../model/quarantine.js";
import type { Tally } from "../../warehouse/provenance.js";
import type { Build } from "../build.js";
import { addsRows } from "../history.js";
import type { Incoming } from "./incoming.js";

/** Percentages are compared in billionths, so that 29 rows of 100 are exactly 29%. */
const BILLION = 1e9;
const REASONS_SHOWN = 5;

interface Judging {
  readonly incoming: Incoming;
  readonly build: Build;
}

/** The error to fail with, if too many of the new rows are set aside. */
export async function overTolerance(
  action: ScreenedAction,
  tally: Tally,
  judging: Judging,
): Promise<UserError | undefined> {
  const { rows, percent } = action.errors.tolerance;
  const isWithin = (known: number): boolean =>
    BigInt(tally.setAside - known - rows) * BigInt(100 * BILLION) <=
    BigInt(tally.rowsIn - known) * BigInt(Math.round(percent * BILLION));
  if (isWithin(0) || isWithin(await countKnownErrors(action, judging))) return undefined;
  return tooManyErrors(action, tally, judging);
}

/** An incremental query that asks for what its table lacks gives the rows that were set aside again, on every run. */
async function countKnownErrors(action: ScreenedAction, { incoming, build }: Judging): Promise<number> {
  if (action.kind !== "incremental" || !addsRows(action, build.stored, build.plan)) return 0;
  const table = errorTableOf(action.target);
  const stored = await build.warehouse.describe(table);
  const names = [REASON_COLUMN, ...incoming.dataColumns.map(({ name }) => name)];
  if (!names.every((name) => stored?.columns.some((column) => column.name === name))) return 0;
  const identity = rowIdentity(names);
  const query = `SELECT COUNT(*) FROM (${incoming.rows}) AS sqlxc_new_rows
WHERE ${REASON_COLUMN} IS NOT NULL AND ${identity} IN (SELECT ${identity} FROM ${quoteTable(table)} AS sqlxc_stored_rows)`;
  const { rows } = await build.warehouse.sessionFor(action).execute(fromConfig(action, query));
  return Number(rows[0]?.[0]);
}

function tooManyErrors(
  { errors: { tolerance }, target }: ScreenedAction,
  { rowsIn, setAside, reasons }: Tally,
  { incoming, build }: Judging,
): UserError {
  const { rows, percent } = tolerance;
  const causes = reasons.slice(0, REASONS_SHOWN).map((one) => `${one.reason} (${grouped(one.rows)})`);
  return new UserError({
    code: "too-many-errors",
    message:
      `${shortName(target)} was not published, as it would set aside ${grouped(setAside)} of ${grouped(rowsIn)} rows, and its ` +
      `tolerance is ${percent ? `${percent}%` : grouped(rows)}: ${causes.join(", ")}.${build.stored ? " The old table stays." : ""}`,
    hint: `To see them: SELECT * FROM ${shortName(incoming.table)} WHERE ${REASON_COLUMN} IS NOT NULL`,
  });
}
