// FarmHash's Fingerprint64. Its offsets, rotations and constants define the hash, and have no meaning of their own.
// The WebAssembly package for it gives other values than Google's library for some lengths.
import { rotate, shiftMix, wrap } from "./words.js";

const K0 = 0xc3a5c85c97cb3127n;
const K1 = 0xb492b66fbe98f273n;
const K2 = 0x9ae16a3b2f90404fn;
const SEED = 81n;
const BLOCK = 64;

const multiplierFor = (length: number): bigint => wrap(K2 + BigInt(2 * length));

function combine(u: bigint, v: bigint, multiplier: bigint): bigint {
  const first = shiftMix(wrap(wrap(u ^ v) * wrap(multiplier)));
  return wrap(shiftMix(wrap((wrap(v) ^ first) * wrap(multiplier))) * wrap(multiplier));
}

function hashUpTo7(view: DataView, length: number): bigint {
  if (length === 0) return K2;
  if (length >= 4) {
    const head = BigInt(length + view.getUint32(0, true) * 8);
    return combine(head, BigInt(view.getUint32(length - 4, true)), multiplierFor(length));
  }
  const y = BigInt(view.getUint8(0) + (view.getUint8(length >> 1) << 8));
  const z = BigInt(length + (view.getUint8(length - 1) << 2));
  return wrap(shiftMix(wrap((y * K2) ^ (z * K0))) * K2);
}

function hashUpTo16(view: DataView, length: number): bigint {
  const multiplier = multiplierFor(length);
  const a = wrap(view.getBigUint64(0, true) + K2);
  const b = view.getBigUint64(length - 8, true);
  return combine(wrap(rotate(b, 37n) * multiplier + a), wrap((rotate(a, 25n) + b) * multiplier), multiplier);
}

function hashUpTo64(view: DataView, length: number): bigint {
  const multiplier = multiplierFor(length);
  const isShort = length <= BLOCK / 2;
  const a = wrap(view.getBigUint64(0, true) * wrap(isShort ? K1 : K2));
  const b = view.getBigUint64(8, true);
  const c = wrap(view.getBigUint64(length - 8, true) * multiplier);
  const y = wrap(rotate(wrap(a + b), 43n) + rotate(c, 30n) + view.getBigUint64(length - 16, true) * K2);
  const z = combine(y, wrap(a + rotate(wrap(b + K2), 18n) + c), multiplier);
  if (isShort) return z;
  const e = wrap(view.getBigUint64(16, true) * multiplier);
  const f = view.getBigUint64(24, true);
  const g = wrap((y + view.getBigUint64(length - 32, true)) * multiplier);
  const h = wrap((z + view.getBigUint64(length - 24, true)) * multiplier);
  const first = wrap(rotate(wrap(e + f), 43n) + rotate(g, 30n) + h);
  return combine(first, wrap(e + rotate(wrap(f + a), 18n) + g), multiplier);
}

// V8 keeps a bigint in a register, ten times as fast, while each step is cut to 64 bits and it stays in one function.
// So the state of a long hash lies in a typed array, and the steps below read and write it there.
const state = new BigUint64Array(8) as BigUint64Array & Record<0 | 1 | 2 | 3 | 4 | 5 | 6 | 7, bigint>;
const [X, Y, Z, V0, V1, W0, W1, MULTIPLIER] = [0, 1, 2, 3, 4, 5, 6, 7] as const;

/** Hashes 32 bytes into a pair of the state, which holds the two seeds beforehand. */
function hashHalfBlock(view: DataView, offset: number, first: 3 | 5, second: 4 | 6): void {
  const start = wrap(state[first] + view.getBigUint64(offset, true));
  const last = view.getBigUint64(offset + 24, true);
  const sum = wrap(start + view.getBigUint64(offset + 8, true) + view.getBigUint64(offset + 16, true));
  state[first] = wrap(sum + last);
  state[second] = wrap(rotate(wrap(state[second] + start + last), 21n) + rotate(sum, 44n) + start);
}

function absorb(view: DataView, offset: number, weight: bigint): void {
  const multiplier = state[MULTIPLIER];
  const forZ = wrap(state[X] + state[Y] + state[V0] + view.getBigUint64(offset + 8, true));
  const forY = wrap(state[Y] + state[V1] + view.getBigUint64(offset + 48, true));
  state[X] = wrap(rotate(wrap(state[Z] + state[W0]), 33n) * multiplier);
  state[Y] = wrap(rotate(forY, 42n) * multiplier + state[V0] * weight + view.getBigUint64(offset + 40, true));
  state[Z] = wrap((rotate(forZ, 37n) * multiplier) ^ (state[W1] * weight));
  state[V0] = wrap(state[V1] * multiplier);
  state[V1] = wrap(state[Z] + state[W0]);
  state[W0] = wrap(state[X] + state[W1]);
  state[W1] = wrap(state[Y] + view.getBigUint64(offset + 16, true));
  hashHalfBlock(view, offset, V0, V1);
  hashHalfBlock(view, offset + 32, W0, W1);
}

const FIRST_Y = wrap(SEED * K1 + 113n);
const FIRST_STATE = BigUint64Array.of(SEED * K2, FIRST_Y, shiftMix(wrap(FIRST_Y * K2 + 113n)) * K2, 0n, 0n, 0n, 0n, K1);

function hashBlocks(view: DataView, length: number): bigint {
  state.set(FIRST_STATE);
  state[X] = wrap(state[X] + view.getBigUint64(0, true));
  for (let offset = 0; offset + BLOCK < length; offset += BLOCK) absorb(view, offset, 1n);

  // The last block ends where the input does, so it may overlap the one before.
  state[MULTIPLIER] = wrap(K1 + (state[Z] & 0xffn) * 2n);
  state[W0] = wrap(state[W0] + BigInt((length - 1) % BLOCK));
  state[V0] = wrap(state[V0] + state[W0]);
  state[W0] = wrap(state[W0] + state[V0]);
  absorb(view, length - BLOCK, 9n);
  const multiplier = state[MULTIPLIER];
  const first = wrap(combine(state[V0], state[W0], multiplier) + shiftMix(state[Y]) * K0 + state[Z]);
  return combine(first, wrap(combine(state[V1], state[W1], multiplier) + state[X]), multiplier);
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
