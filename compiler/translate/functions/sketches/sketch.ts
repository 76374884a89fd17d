// HyperLogLog++. The leading bits of a value's hash choose a bucket, which keeps the greatest rank that it has seen: the
// position of the first 1 in the remaining bits. A sketch of few values is sparse: it uses more leading bits, and lists
// only the buckets in use. The bytes are those of BigQuery and of Google's ZetaSketch, so sketches pass between engines.
import { ValueError } from "../../../base/values.js";
import { readFields, readVarints, writeFields, writeVarints } from "./protocol-buffer.js";

/** The numbers of the fields of the outer message, and of the state inside it. */
const OUTER = { algorithm: 1, valueCount: 2, version: 3, valueType: 4, state: 112 };
const STATE = { sparseSize: 2, precision: 3, sparsePrecision: 4, dense: 5, sparse: 6 };
const HYPERLOGLOG = 112;
const VERSION = 2;

export const PRECISIONS = { least: 10, usual: 15, most: 24 };
const EXTRA_SPARSE_BITS = 5;
const MOST_SPARSE_BITS = 25;
const RANK_BITS = 6;

/** A sketch turns dense once its list takes this share of the dense form's size. */
const SPARSE_SHARE = 0.75;

/** Up to these counts, by precision from 10, counting the empty buckets is the better estimate. From the HLL++ paper. */
const LINEAR_COUNTING_LIMITS = [900, 1800, 3100, 6500, 11_500, 20_000, 50_000, 120_000, 350_000];

export interface Sketch {
  /** The code of the type of its values. */
  readonly valueType: number;
  readonly valueCount: number;
  readonly precision: number;
  readonly sparsePrecision: number;
  readonly isSparse: boolean;
  /** The rank of each bucket in use. The buckets have `sparsePrecision` bits if it is sparse, or else `precision`. */
  readonly ranks: ReadonlyMap<number, number>;
}

const bitsOf = ({ isSparse, precision, sparsePrecision }: Omit<Sketch, "ranks">): number =>
  isSparse ? sparsePrecision : precision;

function raise(ranks: Map<number, number>, bucket: number, rank: number): void {
  if (rank > (ranks.get(bucket) ?? 0)) ranks.set(bucket, rank);
}

export function sketchOf(
  hashes: Iterable<bigint>,
  about: Pick<Sketch, "valueType" | "valueCount" | "precision">,
): Sketch {
  const sparsePrecision = Math.min(about.precision + EXTRA_SPARSE_BITS, MOST_SPARSE_BITS);
  const restBits = 64 - sparsePrecision;
  const ranks = new Map<number, number>();
  for (const hash of hashes) {
    const rest = BigInt.asUintN(restBits, hash);
    raise(ranks, Number(hash >> BigInt(restBits)), restBits + 1 - (rest === 0n ? 0 : rest.toString(2).length));
  }
  return compacted({ ...about, sparsePrecision, isSparse: true, ranks });
}

/** Adds a sketch's buckets to some of fewer bits. The bits that a bucket loses come first in its rank. */
function addRanks(ranks: Map<number, number>, bits: number, sketch: Sketch): Map<number, number> {
  const lost = bitsOf(sketch) - bits;
  for (const [bucket, rank] of sketch.ranks) {
    const rest = bucket % 2 ** lost;
    raise(ranks, bucket >> lost, rest === 0 ? rank + lost : Math.clz32(rest) - (32 - lost) + 1);
  }
  return ranks;
}

function compacted(sketch: Sketch): Sketch {
  if (!sketch.isSparse || sparseBytes(sketch).length < SPARSE_SHARE * 2 ** sketch.precision) return sketch;
  return { ...sketch, isSparse: false, ranks: addRanks(new Map(), sketch.precision, sketch) };
}

/** The result has the lowest of the precisions. */
export function merge(sketches: readonly Sketch[]): Sketch {
  const merged = sketches.reduce((all, next) => {
    if (next.valueType !== all.valueType) throw new ValueError("Sketches of different types can't be merged.");
    return {
      ...all,
      valueCount: all.valueCount + next.valueCount,
      precision: Math.min(all.precision, next.precision),
      sparsePrecision: Math.min(all.sparsePrecision, next.sparsePrecision),
      isSparse: all.isSparse && next.isSparse,
    };
  });
  const ranks = new Map<number, number>();
  for (const sketch of sketches) addRanks(ranks, bitsOf(merged), sketch);
  return compacted({ ...merged, ranks });
}

/** How many distinct values the sketch has seen. */
export function estimate(sketch: Sketch): number {
  const { isSparse, precision, ranks } = sketch;
  const buckets = 2 ** bitsOf(sketch);
  const empty = buckets - ranks.size;
  const byEmptyBuckets = buckets * Math.log(buckets / empty);
  const limit = LINEAR_COUNTING_LIMITS[precision - PRECISIONS.least];
  if (isSparse || byEmptyBuckets <= (limit ?? 2.5 * buckets)) return Math.round(byEmptyBuckets);

  const ofRanks = [...ranks.values()].reduce((sum, rank) => sum + 2 ** -rank, 0);
  const scale = (0.7213 / (1 + 1.079 / buckets)) * buckets * buckets;
  const raw = scale / (empty + ofRanks);
  if (limit === undefined || raw > 5 * buckets) return Math.round(raw);
  // Here the raw estimate is too high. BigQuery corrects it from tables of measurements, and we by Ertl's formula.
  let weightOfEmpty = empty / buckets;
  for (let step = 0; step < 32; step++) weightOfEmpty += (empty / buckets) ** (2 ** (step + 1)) * 2 ** step;
  return Math.round(scale / (buckets * weightOfEmpty + ofRanks));
}

/** An entry of the list is its bucket alone, unless the extra bits are all 0: then it has this flag, and its rank. */
const rankFlag = (precision: number, sparsePrecision: number): number =>
  2 ** Math.max(sparsePrecision, precision + RANK_BITS);

function sparseBytes({ precision, sparsePrecision, ranks }: Sketch): Uint8Array {
  const [extra, flag] = [sparsePrecision - precision, rankFlag(precision, sparsePrecision)];
  const entries = Uint32Array.from(ranks, ([bucket, rank]) =>
    bucket % 2 ** extra === 0 ? flag + ((bucket >> extra) << RANK_BITS) + rank : bucket,
  ).sort();
  return writeVarints(entries.map((entry, index) => entry - (entries[index - 1] ?? 0)));
}

function denseBytes({ precision, ranks }: Sketch): Uint8Array {
  const bytes = new Uint8Array(2 ** precision);
  for (const [bucket, rank] of ranks) bytes[bucket] = rank;
  return bytes;
}

export function writeSketch(sketch: Sketch): Uint8Array {
  const { isSparse } = sketch;
  const state = writeFields([
    ...(isSparse ? [[STATE.sparseSize, sketch.ranks.size] as const] : []),
    [STATE.precision, sketch.precision],
    [STATE.sparsePrecision, sketch.sparsePrecision],
    isSparse ? [STATE.sparse, sparseBytes(sketch)] : [STATE.dense, denseBytes(sketch)],
  ]);
  return writeFields([
    [OUTER.algorithm, HYPERLOGLOG],
    [OUTER.valueCount, sketch.valueCount],
    [OUTER.version, VERSION],
    [OUTER.valueType, sketch.valueType],
    [OUTER.state, state],
  ]);
}

export function readSketch(bytes: Uint8Array): Sketch {
  const outer = readFields(bytes) ?? invalid();
  const state = readFields(outer.bytes.get(OUTER.state) ?? invalid()) ?? invalid();
  const [precision = 0, sparsePrecision = 0] = [STATE.precision, STATE.sparsePrecision].map((field) =>
    state.numbers.get(field),
  );
  const dense = state.bytes.get(STATE.dense);
  const isKnown = outer.numbers.get(OUTER.algorithm) === HYPERLOGLOG && outer.numbers.get(OUTER.version) === VERSION;
  const fits = dense
    ? dense.length === 2 ** precision
    : sparsePrecision >= precision && sparsePrecision <= MOST_SPARSE_BITS;
  if (!isKnown || !fits || precision < PRECISIONS.least || precision > PRECISIONS.most) invalid();

  const ranks = new Map<number, number>();
  dense?.forEach((rank, bucket) => raise(ranks, bucket, rank));
  const [extra, flag] = [sparsePrecision - precision, rankFlag(precision, sparsePrecision)];
  let entry = 0;
  for (const step of dense ? [] : (readVarints(state.bytes.get(STATE.sparse) ?? new Uint8Array()) ?? invalid())) {
    entry += step;
    const bucket = entry < flag ? entry : Math.floor((entry - flag) / 2 ** RANK_BITS) * 2 ** extra;
    if (bucket >= 2 ** sparsePrecision) invalid();
    // Where the extra bits hold a 1, they alone give the rank, and the one noted here is never read.
    raise(ranks, bucket, entry < flag ? 1 : entry % 2 ** RANK_BITS);
  }
  const [valueType = 0, valueCount = 0] = [OUTER.valueType, OUTER.valueCount].map((field) => outer.numbers.get(field));
  return { valueType, valueCount, precision, sparsePrecision, isSparse: !dense, ranks };
}

function invalid(): never {
  throw new ValueError("The bytes are not a sketch that HLL_COUNT.INIT made.");
}
