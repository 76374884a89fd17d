// FarmHash's Fingerprint64. Its offsets, rotations and constants define the hash, and have no meaning of their own.
// The WebAssembly package for it gives other values than Google's library for some lengths.
import { rotate, shiftMix, wrap, type Pair, type WordAt } from "./words.js";

const K0 = 0xc3a5c85c97cb3127n;
const K1 = 0xb492b66fbe98f273n;
const K2 = 0x9ae16a3b2f90404fn;
const SEED = 81n;
const BLOCK = 64;

const multiplierFor = (length: number): bigint => K2 + 2n * BigInt(length);

function combine(u: bigint, v: bigint, multiplier: bigint): bigint {
  const first = shiftMix((u ^ v) * multiplier);
  return wrap(shiftMix((v ^ first) * multiplier) * multiplier);
}

function hashUpTo7(bytes: Buffer): bigint {
  const { length } = bytes;
  if (length === 0) return K2;
  if (length >= 4) {
    const [head, tail] = [BigInt(bytes.readUInt32LE(0)), BigInt(bytes.readUInt32LE(length - 4))];
    return combine(BigInt(length) + (head << 3n), tail, multiplierFor(length));
  }
  const y = BigInt(bytes.readUInt8(0) + (bytes.readUInt8(length >> 1) << 8));
  const z = BigInt(length + (bytes.readUInt8(length - 1) << 2));
  return shiftMix((y * K2) ^ (z * K0)) * K2;
}

function hashUpTo16(word: WordAt, multiplier: bigint): bigint {
  const [a, b] = [word(0) + K2, word(-8)];
  return combine(rotate(b, 37n) * multiplier + a, (rotate(a, 25n) + b) * multiplier, multiplier);
}

function hashUpTo64(word: WordAt, length: number): bigint {
  const multiplier = multiplierFor(length);
  const isShort = length <= BLOCK / 2;
  const [a, b, c] = [word(0) * (isShort ? K1 : K2), word(8), word(-8) * multiplier];
  const y = rotate(a + b, 43n) + rotate(c, 30n) + word(-16) * K2;
  const z = combine(y, a + rotate(b + K2, 18n) + c, multiplier);
  if (isShort) return z;
  const [e, f, g] = [word(16) * multiplier, word(24), (y + word(-32)) * multiplier];
  const h = (z + word(-24)) * multiplier;
  return combine(rotate(e + f, 43n) + rotate(g, 30n) + h, e + rotate(f + a, 18n) + g, multiplier);
}

function hashHalfBlock(word: WordAt, offset: number, [seedA, seedB]: Pair): Pair {
  const start = seedA + word(offset);
  const last = word(offset + 24);
  const sum = start + word(offset + 8) + word(offset + 16);
  return [wrap(sum + last), wrap(rotate(seedB + start + last, 21n) + rotate(sum, 44n) + start)];
}

function hashBlocks(word: WordAt, length: number): bigint {
  let x = SEED * K2 + word(0);
  let y = wrap(SEED * K1 + 113n);
  let z = wrap(shiftMix(y * K2 + 113n) * K2);
  let v: Pair = [0n, 0n];
  let w: Pair = [0n, 0n];

  function absorb(offset: number, multiplier: bigint, weight: bigint): void {
    const mixed = wrap((rotate(x + y + v[0] + word(offset + 8), 37n) * multiplier) ^ (w[1] * weight));
    y = wrap(rotate(y + v[1] + word(offset + 48), 42n) * multiplier + v[0] * weight + word(offset + 40));
    x = wrap(rotate(z + w[0], 33n) * multiplier);
    z = mixed;
    v = hashHalfBlock(word, offset, [v[1] * multiplier, z + w[0]]);
    w = hashHalfBlock(word, offset + 32, [x + w[1], y + word(offset + 16)]);
  }

  for (let offset = 0; offset + BLOCK < length; offset += BLOCK) absorb(offset, K1, 1n);

  // The last block ends where the input does, so it may overlap the one before.
  const multiplier = K1 + ((z & 0xffn) << 1n);
  const withLength = w[0] + BigInt((length - 1) % BLOCK);
  v = [v[0] + withLength, v[1]];
  w = [withLength + v[0], w[1]];
  absorb(length - BLOCK, multiplier, 9n);
  const first = combine(v[0], w[0], multiplier) + shiftMix(y) * K0 + z;
  return combine(first, combine(v[1], w[1], multiplier) + x, multiplier);
}

function unsignedFingerprint(bytes: Buffer): bigint {
  const { length } = bytes;
  const word: WordAt = (offset) => bytes.readBigUInt64LE(offset < 0 ? length + offset : offset);
  if (length < 8) return hashUpTo7(bytes);
  if (length <= 16) return hashUpTo16(word, multiplierFor(length));
  return length <= BLOCK ? hashUpTo64(word, length) : hashBlocks(word, length);
}

export function farmFingerprint(value: string | Uint8Array): bigint {
  return BigInt.asIntN(64, unsignedFingerprint(Buffer.from(value)));
}
