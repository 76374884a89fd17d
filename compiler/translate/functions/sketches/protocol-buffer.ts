// As much of the protocol buffer format as a sketch needs: fields that hold a whole number or bytes. A number takes seven
// bits a byte, the lowest first. A field starts with a number made of its own number and its kind.

const NUMBER = 0;
const BYTES = 2;
const KINDS = 8;
const MORE = 0x80;

export interface Fields {
  readonly numbers: Map<number, number>;
  readonly bytes: Map<number, Uint8Array>;
}

export function writeVarints(numbers: Iterable<number>): Uint8Array {
  const bytes: number[] = [];
  for (let number of numbers) {
    for (; number >= MORE; number = Math.floor(number / MORE)) bytes.push(MORE + (number % MORE));
    bytes.push(number);
  }
  return Uint8Array.from(bytes);
}

export function writeFields(fields: readonly (readonly [field: number, value: number | Uint8Array])[]): Uint8Array {
  return Buffer.concat(
    fields.flatMap(([field, value]) =>
      typeof value === "number"
        ? [writeVarints([field * KINDS + NUMBER, value])]
        : [writeVarints([field * KINDS + BYTES, value.length]), value],
    ),
  );
}

class Reader {
  offset = 0;

  constructor(private readonly bytes: Uint8Array) {}

  /** Past the end it reads zeros, which leaves `offset` beyond the length. */
  varint(): number {
    let number = 0;
    for (let weight = 1; ; weight *= MORE) {
      const byte = this.bytes[this.offset++] ?? 0;
      number += (byte % MORE) * weight;
      if (byte < MORE) return number;
    }
  }
}

/** Undefined if the bytes are cut short. */
export function readVarints(bytes: Uint8Array): number[] | undefined {
  const reader = new Reader(bytes);
  const numbers: number[] = [];
  while (reader.offset < bytes.length) numbers.push(reader.varint());
  return reader.offset === bytes.length && numbers.every(Number.isFinite) ? numbers : undefined;
}

/** Undefined if the bytes are no such message. */
export function readFields(bytes: Uint8Array): Fields | undefined {
  const reader = new Reader(bytes);
  const fields: Fields = { numbers: new Map(), bytes: new Map() };
  while (reader.offset < bytes.length) {
    const [key, number] = [reader.varint(), reader.varint()];
    const field = Math.floor(key / KINDS);
    if (key % KINDS === NUMBER) fields.numbers.set(field, number);
    else if (key % KINDS === BYTES) fields.bytes.set(field, bytes.subarray(reader.offset, (reader.offset += number)));
    else return undefined;
  }
  return reader.offset === bytes.length ? fields : undefined;
}
