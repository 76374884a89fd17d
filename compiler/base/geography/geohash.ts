// A geohash halves the ranges of longitude and latitude in turn, and writes five halvings as one character.
import { ValueError } from "../values.js";
import { vertexAt, type Vertex } from "./sphere.js";

const ALPHABET = "0123456789bcdefghjkmnpqrstuvwxyz";
const BITS_PER_CHARACTER = 5;

/** Narrows the cell once for each bit, towards the upper half where `isUpper` says so, and gives its middle. */
function narrow(bits: number, isUpper: (bit: number, middle: number) => boolean): [lng: number, lat: number] {
  const middle: [number, number] = [0, 0];
  for (let bit = 0; bit < bits; bit++) {
    const axis = bit % 2 === 0 ? 0 : 1;
    const step = (axis === 0 ? 90 : 45) / 2 ** (bit >> 1);
    middle[axis] += isUpper(bit, middle[axis]) ? step : -step;
  }
  return middle;
}

export function geohashOf({ lng, lat }: Vertex, length: number): string {
  let [hash, digit] = ["", 0];
  narrow(length * BITS_PER_CHARACTER, (bit, middle) => {
    const isUpper = (bit % 2 === 0 ? lng : lat) >= middle;
    digit = 2 * digit + Number(isUpper);
    if ((bit + 1) % BITS_PER_CHARACTER === 0) [hash, digit] = [hash + ALPHABET.charAt(digit), 0];
    return isUpper;
  });
  return hash;
}

export function middleOfGeohash(hash: string): Vertex {
  const digits = Array.from(hash.toLowerCase(), (character) => ALPHABET.indexOf(character));
  if (digits.includes(-1)) throw new ValueError(`Invalid geohash: ${hash}`);
  const bits = digits.map((digit) => digit.toString(2).padStart(BITS_PER_CHARACTER, "0")).join("");
  return vertexAt(...narrow(bits.length, (bit) => bits[bit] === "1"));
}
