import { InvalidArgumentError, Option, type Command } from "commander";
import { ENGINES } from "../warehouse/engine.js";
import { parseDuration } from "./project-flags.js";

export const engineOption = (): Option =>
  new Option("--engine <name>", "the engine; also set by SQLXC_ENGINE (default: local)").choices(ENGINES);

export const syntheticOption = (): Option =>
  new Option("--synthetic", "use a warehouse of its own, in which the sources that have no fixture are made up");

export function addEngineFlags(command: Command): Command {
  command
    .optionsGroup("Where to run:")
    .addOption(engineOption())
    .option("--warehouse <file>", "the local engine's file (default: .sqlxc/warehouse.duckdb in the project)");
  return addBigQueryFlags(command);
}

export function addBigQueryFlags(command: Command): Command {
  return command
    .optionsGroup("On BigQuery:")
    .option("--credentials <file>", "the credentials (default: .df-credentials.json in the project, or else gcloud's)")
    .option("--impersonate-service-account <email>", "act as this service account")
    .option("--job-labels <pairs>", "label each job, as in team=sales,env=prod", parseLabels)
    .option("--max-bytes-billed <size>", "fail any job that would bill more, such as 10GB", parseSize)
    .option(
      "--lock-timeout <duration>",
      "how long to wait for a table that another run has (default: 1h)",
      parseDuration,
    )
    .optionsGroup("Options:");
}

const LABEL = /^(?<key>[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62})=(?<value>[\p{Ll}\p{Lo}\p{N}_-]{0,63})$/u;

function parseLabels(written: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const pairs = written.split(",").filter((pair) => pair.trim() !== "");
  const labels = pairs.map((pair): [string, string] => {
    const { key, value = "" } = LABEL.exec(pair.trim())?.groups ?? {};
    if (key) return [key, value];
    throw new InvalidArgumentError(
      "Write key=value, each of up to 63 lower-case letters, digits, _ or -. A key starts with a letter.",
    );
  });
  return { ...earlier, ...Object.fromEntries(labels) };
}

const SIZE = /^(?<amount>\d+(?:\.\d+)?) ?(?:(?<prefix>[KMGTP])i?)?B?$/i;
// BigQuery bills in binary units, whichever way they are written.
const BYTES_PER_KIB = 1024;

function parseSize(written: string): number {
  const { amount, prefix } = SIZE.exec(written)?.groups ?? {};
  const power = prefix ? "KMGTP".indexOf(prefix.toUpperCase()) + 1 : 0;
  const bytes = Math.floor(Number(amount) * BYTES_PER_KIB ** power);
  // To BigQuery, a limit of 0 is no limit.
  if (bytes > 0 && Number.isSafeInteger(bytes)) return bytes;
  throw new InvalidArgumentError("Write a size above 0, such as 500MB or 2TB.");
}
