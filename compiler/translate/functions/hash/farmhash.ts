// FarmHash's Fingerprint64. Its offsets, rotations and constants define the hash, and have no meaning of their own.
// The WebAssembly package for it gives other values than Google's library for some lengths.
//
// V8 keeps a bigint in a register, which is ten times as fast, only while it can see that 64 bits of it are wanted. So
// each result goes straight to `asUintN`, with no helper between, each shift is a constant, and the state of a long hash
// lies in a typed array.

const { asUintN } = BigInt;

const rotate = (word: bigint, right: bigint, left: bigint): bigint => asUintN(64, (word >> right) | (word << left));
const shiftMix = (word: bigint): bigint => asUintN(64, word ^ (word >> 47n));

const K0 = 0xc3a5c85c97cb3127n;
const K1 = 0xb492b66fbe98f273n;
const K2 = 0x9ae16a3b2f90404fn;
const SEED = 81n;
const BLOCK = 64;

const multiplierFor = (length: number): bigint => asUintN(64, K2 + BigInt(2 * length));

function combine(u: bigint, v: bigint, multiplier: bigint): bigint {
  const first = shiftMix(asUintN(64, (u ^ v) * multiplier));
  return asUintN(64, shiftMix(asUintN(64, (v ^ first) * multiplier)) * multiplier);
}

function hashUpTo7(view: DataView, length: number): bigint {
  if (length === 0) return K2;
  if (length >= 4) {
    const head = BigInt(length + view.getUint32(0, true) * 8);
    return combine(head, BigInt(view.getUint32(length - 4, true)), multiplierFor(length));
  }
  const y = BigInt(view.getUint8(0) + (view.getUint8(length >> 1) << 8));
  const z = BigInt(length + (view.getUint8(length - 1) << 2));
  return asUintN(64, shiftMix(asUintN(64, (y * K2) ^ (z * K0))) * K2);
}

function hashUpTo16(view: DataView, length: number): bigint {
  const multiplier = multiplierFor(length);
  const a = asUintN(64, view.getBigUint64(0, true) + K2);
  const b = asUintN(64, view.getBigUint64(length - 8, true));
  return combine(
    asUintN(64, rotate(b, 37n, 27n) * multiplier + a),
    asUintN(64, (rotate(a, 25n, 39n) + b) * multiplier),
    multiplier,
  );
}

function hashUpTo64(view: DataView, length: number): bigint {
  const multiplier = multiplierFor(length);
  const isShort = length <= BLOCK / 2;
  const a = asUintN(64, view.getBigUint64(0, true) * (isShort ? K1 : K2));
  const b = view.getBigUint64(8, true);
  const c = asUintN(64, view.getBigUint64(length - 8, true) * multiplier);
  const y = asUintN(
    64,
    rotate(asUintN(64, a + b), 43n, 21n) + rotate(c, 30n, 34n) + view.getBigUint64(length - 16, true) * K2,
  );
  const z = combine(y, asUintN(64, a + rotate(asUintN(64, b + K2), 18n, 46n) + c), multiplier);
  if (isShort) return z;
  const e = asUintN(64, view.getBigUint64(16, true) * multiplier);
  const f = view.getBigUint64(24, true);
  const g = asUintN(64, (y + view.getBigUint64(length - 32, true)) * multiplier);
  const h = asUintN(64, (z + view.getBigUint64(length - 24, true)) * multiplier);
  const first = asUintN(64, rotate(asUintN(64, e + f), 43n, 21n) + rotate(g, 30n, 34n) + h);
  return combine(first, asUintN(64, e + rotate(asUintN(64, f + a), 18n, 46n) + g), multiplier);
}

const state = new BigUint64Array(8) as BigUint64Array & Record<0 | 1 | 2 | 3 | 4 | 5 | 6 | 7, bigint>;
const [X, Y, Z, V0, V1, W0, W1, MULTIPLIER] = [0, 1, 2, 3, 4, 5, 6, 7] as const;

/** Hashes 32 bytes into a pair of the state, which holds the two seeds beforehand. */
function hashHalfBlock(view: DataView, offset: number, first: 3 | 5, second: 4 | 6): void {
  const start = asUintN(64, state[first] + view.getBigUint64(offset, true));
  const last = asUintN(64, view.getBigUint64(offset + 24, true));
  const sum = asUintN(64, start + view.getBigUint64(offset + 8, true) + view.getBigUint64(offset + 16, true));
  state[first] = asUintN(64, sum + last);
  state[second] = asUintN(
    64,
    rotate(asUintN(64, state[second] + start + last), 21n, 43n) + rotate(sum, 44n, 20n) + start,
  );
}

function absorb(view: DataView, offset: number, weight: bigint): void {
  const multiplier = state[MULTIPLIER];
  const forZ = asUintN(64, state[X] + state[Y] + state[V0] + view.getBigUint64(offset + 8, true));
  const forY = asUintN(64, state[Y] + state[V1] + view.getBigUint64(offset + 48, true));
  state[X] = asUintN(64, rotate(asUintN(64, state[Z] + state[W0]), 33n, 31n) * multiplier);
  state[Y] = asUintN(
    64,
    rotate(forY, 42n, 22n) * multiplier + state[V0] * weight + view.getBigUint64(offset + 40, true),
  );
  state[Z] = asUintN(64, (rotate(forZ, 37n, 27n) * multiplier) ^ (state[W1] * weight));
  state[V0] = asUintN(64, state[V1] * multiplier);
  state[V1] = asUintN(64, state[Z] + state[W0]);
  state[W0] = asUintN(64, state[X] + state[W1]);
  state[W1] = asUintN(64, state[Y] + view.getBigUint64(offset + 16, true));
  hashHalfBlock(view, offset, V0, V1);
  hashHalfBlock(view, offset + 32, W0, W1);
}

const FIRST_Y = asUintN(64, SEED * K1 + 113n);
const FIRST_STATE = BigUint64Array.of(
  SEED * K2,
  FIRST_Y,
  shiftMix(asUintN(64, FIRST_Y * K2 + 113n)) * K2,
  0n,
  0n,
  0n,
  0n,
  K1,
);

function hashBlocks(view: DataView, length: number): bigint {
  state.set(FIRST_STATE);
  state[X] = asUintN(64, state[X] + view.getBigUint64(0, true));
  for (let offset = 0; offset + BLOCK < length; offset += BLOCK) absorb(view, offset, 1n);

  // The last block ends where the input does, so it may overlap the one before.
  state[MULTIPLIER] = asUintN(64, K1 + (state[Z] & 0xffn) * 2n);
  state[W0] = asUintN(64, state[W0] + BigInt((length - 1) % BLOCK));
  state[V0] = asUintN(64, state[V0] + state[W0]);
  state[W0] = asUintN(64, state[W0] + state[V0]);
  absorb(view, length - BLOCK, 9n);
  const multiplier = state[MULTIPLIER];
  const first = asUintN(64, combine(state[V0], state[W0], multiplier) + shiftMix(state[Y]) * K0 + state[Z]);
  return combine(first, asUintN(64, combine(state[V1], state[W1], multiplier) + state[X]), multiplier);
}

function unsignedFingerprint(view: DataView, length: number): bigint {
  if (length < 8) return hashUpTo7(view, length);
  if (length <= 16) return hashUpTo16(view, length);
  return length <= BLOCK ? hashUpTo64(view, length) : hashBlocks(view, length);
}

/** Holds each text of an everyday length in turn, as making a buffer takes longer than hashing it. */
const scratch = Buffer.alloc(3000);
const scratchView = new DataView(scratch.buffer);
const MOST_BYTES_A_UNIT = 3;

export function farmFingerprint(value: string | Uint8Array): bigint {
  if (typeof value === "string" && value.length * MOST_BYTES_A_UNIT <= scratch.length) {
    return BigInt.asIntN(64, unsignedFingerprint(scratchView, scratch.write(value)));
  }
  const { buffer, byteOffset, length } = typeof value === "string" ? Buffer.from(value) : value;
  return BigInt.asIntN(64, unsignedFingerprint(new DataView(buffer, byteOffset, length), length));
}
