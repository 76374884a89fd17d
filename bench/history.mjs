// What it costs a local run to keep the previous version of each table, and the history.
import { join } from "node:path";
import { inSeconds, inTurns, measure, report, REPOSITORY, scratchFolder, SHARED, SQLXC } from "./measure.mjs";
import { dailyChain, LATE_SALE, treeOfTables } from "./skipping.mjs";

const RETAIL = `--vars=dataDir=${join(SHARED, "data/online-retail")}`;

// The bundled command can't be patched, so the cost is the difference between two runs of its unbundled modules.
const MODULES = join(REPOSITORY, "dist/cli/program.js");
const SIDES = {
  command: [SQLXC],
  with: [MODULES],
  without: ["--require", join(REPOSITORY, "bench/without-history.cjs"), MODULES],
};

/** Gives each side a place of its own from `prepare`, and times `round` on each in turn. */
function compare(title, rounds, { prepare, round, target = { atMost: 1.1 } }) {
  const sides = Object.entries(SIDES).map(([side, start]) => {
    const run = (args, cwd) => measure([...start, "run", ...args], { cwd });
    const place = prepare?.(run, side);
    return [side, () => round(run, place)];
  });
  const times = inTurns(rounds, Object.fromEntries(sides));
  const bare = { seconds: times.command.seconds - (times.with.seconds - times.without.seconds) };
  report(`${title}, over one that keeps nothing`, times.command.seconds / bare.seconds, {
    ...target,
    detail: inSeconds(times.command, bare),
  });
}

const newRetail = () => [RETAIL, "--warehouse", join(scratchFolder(), "w.duckdb")];

function retail() {
  compare("a first retail run", 7, { round: (run) => run(newRetail()) });
  const built = {};
  const prepare = (run, side) => {
    if (!built[side]) run((built[side] = newRetail()));
    return built[side];
  };
  compare("a retail run that replaces all", 7, { prepare, round: (run, args) => run([...args, "--full-refresh"]) });
  compare("retail with nothing new", 7, { prepare, round: (run, args) => run(args) });
}

function lateDay() {
  compare("one late day", 7, {
    prepare(run) {
      const folder = dailyChain();
      run([], folder);
      return folder;
    },
    round(run, cwd) {
      measure([SQLXC, "query", LATE_SALE], { cwd });
      return run([], cwd);
    },
  });
}

function manyTables() {
  const built = {};
  const prepare = (run, side) => {
    if (!built[side]) run([], (built[side] = treeOfTables(2000)));
    return built[side];
  };
  // Tables of one row take no work of their own, so this is the cost at its highest, and it has no target.
  compare("replacing 2,000 tables", 3, { prepare, round: (run, folder) => run(["--force"], folder), target: {} });
  compare("2,000 tables with nothing new", 5, { prepare, round: (run, folder) => run([], folder) });
}

export default function history() {
  retail();
  lateDay();
  manyTables();
}
