// Arithmetic on the unsigned 64-bit words of Google's hashes.

export type Pair = readonly [bigint, bigint];

/** Reads the little-endian 64-bit word at an offset, which counts from the end if negative. */
export type WordAt = (offset: number) => bigint;

export const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
export const rotate = (value: bigint, bits: bigint): bigint => wrap((wrap(value) >> bits) | (value << (64n - bits)));
export const shiftMix = (value: bigint): bigint => wrap(value) ^ (wrap(value) >> 47n);
