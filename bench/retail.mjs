import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { inSeconds, inTurns, measure, report, scratchFolder, SHARED, SQLXC } from "./measure.mjs";

const REAL_DATA = join(SHARED, "data/online-retail");
const FILES = ["retail_2009_2010.csv.gz", "retail_2010_2011.csv.gz"];
const COPIES = 10;

function runPipeline(dataDir) {
  const folder = scratchFolder();
  const result = measure([SQLXC, "run", `--vars=dataDir=${dataDir}`, "--warehouse", join(folder, "retail.duckdb")]);
  rmSync(folder, { recursive: true });
  return result;
}

/** The real files with their rows repeated, gzipped like them. */
function repeatRows() {
  const folder = scratchFolder();
  for (const name of FILES) {
    const text = gunzipSync(readFileSync(join(REAL_DATA, name)));
    const rows = text.subarray(text.indexOf("\n") + 1);
    appendFileSync(join(folder, name), gzipSync(Buffer.concat([text, ...Array(COPIES - 1).fill(rows)])));
  }
  return folder;
}

export default function retail() {
  const { ours, floor } = inTurns(7, {
    ours: () => runPipeline(REAL_DATA),
    floor: () => measure([join(SHARED, "tools/retail-floor.mjs"), REAL_DATA]),
  });
  report("a full run, over hand-written DuckDB SQL", ours.seconds / floor.seconds, {
    atMost: 1.1,
    detail: inSeconds(ours, floor),
  });

  const repeated = repeatRows();
  const { large } = inTurns(3, { large: () => runPipeline(repeated) });
  report("ten times the rows, over a full run", large.seconds / ours.seconds, {
    atMost: 12,
    detail: inSeconds(large, ours),
  });
  report("ten times the rows, peak memory in GiB", large.mebibytes / 1024, { atMost: 2 });
}
