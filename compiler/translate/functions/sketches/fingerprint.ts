// Google's Fingerprint2011, the hash of BigQuery's HLL++ sketches. Its offsets, rotations and constants define it, and
// have no meaning of their own.

type Pair = readonly [bigint, bigint];

/** Reads the little-endian 64-bit word at an offset, which counts from the end if negative. */
type WordAt = (offset: number) => bigint;

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, bits: bigint): bigint => wrap((wrap(value) >> bits) | (value << (64n - bits)));
const shiftMix = (value: bigint): bigint => wrap(value) ^ (wrap(value) >> 47n);

const K0 = 0xa5b85c5e198ed849n;
const K1 = 0x8d58ac26afe12e47n;
const K2 = 0xc47b6e9e3a970ed3n;
const K3 = 0xc6a4a7935bd1e995n;
const BLOCK = 64;

const combine = (high: bigint, low: bigint): bigint => wrap(shiftMix((high ^ shiftMix((low ^ high) * K3)) * K3) * K3);

function hashUpTo32(bytes: Buffer): bigint {
  const whole = bytes.length - (bytes.length % 8);
  let hash = K0 ^ K1 ^ K2 ^ (BigInt(bytes.length) * K3);
  for (let offset = 0; offset < whole; offset += 8) {
    hash = wrap((hash ^ (shiftMix(bytes.readBigUInt64LE(offset) * K3) * K3)) * K3);
  }
  if (whole < bytes.length) hash = (hash ^ Buffer.concat([bytes.subarray(whole)], 8).readBigUInt64LE()) * K3;
  return shiftMix(shiftMix(hash) * K3);
}

function hashUpTo64(word: WordAt, length: number): bigint {
  const mix = (start: bigint, second: bigint, third: bigint, last: bigint): Pair => {
    const sum = start + second + third;
    return [sum + last, rotate(start + last, 52n) + rotate(sum, 31n) + rotate(start, 37n) + rotate(start + second, 7n)];
  };
  const head = mix(word(0) + (BigInt(length) + word(-16)) * K0, word(8), word(16), word(24));
  const tail = mix(word(16) + word(-32), word(-24), word(-16), word(-8));
  return shiftMix(shiftMix((head[0] + tail[1]) * K2 + (tail[0] + head[1]) * K0) * K0 + head[1]) * K2;
}

function hashLong(word: WordAt, length: number): bigint {
  const halfBlock = (offset: number, seedA: bigint, seedB: bigint): Pair => {
    const [start, last] = [seedA + word(offset), word(offset + 24)];
    const sum = start + word(offset + 8) + word(offset + 16);
    return [wrap(sum + last), wrap(rotate(seedB + start + last, 51n) + rotate(sum, 23n) + start)];
  };
  let v = halfBlock(-BLOCK, BigInt(length), word(-16) ^ K1);
  let w = halfBlock(-BLOCK / 2, BigInt(length) * K1, K0);
  let z = (word(-56) ^ K0) + shiftMix(v[1]) * K1;
  let x = rotate(z + word(0), 39n) * K1;
  let y = rotate(word(-16) ^ K1, 33n) * K1;
  for (let offset = 0; offset + BLOCK < length; offset += BLOCK) {
    const next = (rotate(x + y + v[0] + word(offset + 16), 37n) * K1) ^ w[1];
    y = (rotate(y + v[1] + word(offset + 48), 42n) * K1) ^ v[0];
    [x, z] = [rotate(z ^ w[0], 33n), next];
    [v, w] = [halfBlock(offset, v[1] * K1, z + w[0]), halfBlock(offset + BLOCK / 2, x + w[1], y)];
  }
  return combine(combine(v[0], w[0]) + shiftMix(y) * K1 + z, combine(v[1], w[1]) + x);
}

export function fingerprint2011(bytes: Buffer): bigint {
  const { length } = bytes;
  const word: WordAt = (offset) => bytes.readBigUInt64LE(offset < 0 ? length + offset : offset);
  const hash = length <= BLOCK / 2 ? hashUpTo32(bytes) : (length <= BLOCK ? hashUpTo64 : hashLong)(word, length);
  const result = combine(hash + (length > 8 ? word(-8) : K0), length >= 8 ? word(0) : K0);
  // 0 and 1 are kept free for other uses.
  return result < 2n ? wrap(result - 2n) : result;
}
