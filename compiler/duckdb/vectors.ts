// Reads and writes DuckDB's vectors as raw memory, a column at a time. The layout of a type here must agree with the
// DuckDB type that the translator gives it in `duckType`.

import duckdb from "@duckdb/node-bindings";
import { BOOL, type SqlType } from "../base/types.js";
import { NUMERIC_SCALE, type Interval, type Value } from "../base/values.js";
import { duckFieldNames, EMPTY_STRUCT_FIELD } from "../translate/types.js";

/** The bytes that a vector spends on each string, list, interval or 128-bit number. */
const WIDE_CELL = 16;

/** A BIGNUM starts with its sign bit and length, then its magnitude; a negative one has every bit inverted. */
const BIGNUM_HEADER = { bytes: 3, positive: 0x80_00_00 };

const NUMERIC_DIGITS = 38;

const TYPE_IDS: Partial<Record<SqlType["kind"], duckdb.Type>> = {
  BOOL: duckdb.Type.BOOLEAN,
  INT64: duckdb.Type.BIGINT,
  FLOAT64: duckdb.Type.DOUBLE,
  BIGNUMERIC: duckdb.Type.BIGNUM,
  BYTES: duckdb.Type.BLOB,
  DATE: duckdb.Type.DATE,
  TIME: duckdb.Type.TIME,
  DATETIME: duckdb.Type.TIMESTAMP,
  TIMESTAMP: duckdb.Type.TIMESTAMP_TZ,
  INTERVAL: duckdb.Type.INTERVAL,
};

/** What `duckType` spells, as DuckDB's API takes it. */
export function logicalType(type: SqlType): duckdb.LogicalType {
  switch (type.kind) {
    case "NUMERIC":
      return duckdb.create_decimal_type(NUMERIC_DIGITS, NUMERIC_SCALE);
    case "ARRAY":
      return duckdb.create_list_type(logicalType(type.element));
    case "RANGE":
      return duckdb.create_struct_type([logicalType(type.element), logicalType(type.element)], ["start", "end"]);
    case "STRUCT": {
      if (type.fields.length === 0) return duckdb.create_struct_type([logicalType(BOOL)], [EMPTY_STRUCT_FIELD]);
      const members = type.fields.map((field) => logicalType(field.type));
      return duckdb.create_struct_type(members, duckFieldNames(type.fields));
    }
    default:
      return duckdb.create_logical_type(TYPE_IDS[type.kind] ?? duckdb.Type.VARCHAR);
  }
}

/** The types of the child vectors of a STRUCT or a RANGE. */
function memberTypes(type: SqlType): SqlType[] {
  if (type.kind === "RANGE") return [type.element, type.element];
  return type.kind === "STRUCT" ? type.fields.map((field) => field.type) : [];
}

/** The size of a mask with one bit a row, in whole 64-bit words. */
const validityBytes = (rowCount: number): number => Math.ceil(rowCount / 64) * 8;

/** Longer strings are stored apart from their cell, which then holds a pointer. */
const LONGEST_INLINE = 12;

/** Two bytes that are fewer than this apart have no page between them that we may not read. */
const SMALLEST_PAGE = 4096;

type CellReader = (row: number) => Value;
type RowTest = (row: number) => boolean;

/** The values of a vector whose DuckDB type is the one for `type`. */
function readVector(vector: duckdb.Vector, type: SqlType, rowCount: number): Value[] {
  if (rowCount === 0) return [];
  const validity: Uint8Array | null = duckdb.vector_get_validity(vector, validityBytes(rowCount));
  const isPresent: RowTest = (row) => !validity || ((validity[row >> 3] ?? 0) & (1 << (row & 7))) !== 0;
  const read = cellReader(vector, type, rowCount, isPresent);
  const values = new Array<Value>(rowCount);
  for (let row = 0; row < rowCount; row++) {
    values[row] = isPresent(row) ? read(row) : null;
  }
  return values;
}

function cellReader(vector: duckdb.Vector, type: SqlType, rowCount: number, isPresent: RowTest): CellReader {
  const cells = (width: number): DataView => {
    const { buffer, byteOffset, byteLength } = duckdb.vector_get_data(vector, rowCount * width);
    return new DataView(buffer, byteOffset, byteLength);
  };
  switch (type.kind) {
    case "BOOL": {
      const view = cells(1);
      return (row) => view.getUint8(row) !== 0;
    }
    case "DATE": {
      const view = cells(4);
      return (row) => view.getInt32(row * 4, true);
    }
    case "FLOAT64": {
      const view = cells(8);
      return (row) => view.getFloat64(row * 8, true);
    }
    case "INT64":
    case "TIME":
    case "DATETIME":
    case "TIMESTAMP": {
      const view = cells(8);
      return (row) => view.getBigInt64(row * 8, true);
    }
    case "NUMERIC": {
      const view = cells(WIDE_CELL);
      return (row) => (view.getBigInt64(row * WIDE_CELL + 8, true) << 64n) | view.getBigUint64(row * WIDE_CELL, true);
    }
    case "INTERVAL": {
      const view = cells(WIDE_CELL);
      return (row) => ({
        months: view.getInt32(row * WIDE_CELL, true),
        days: view.getInt32(row * WIDE_CELL + 4, true),
        micros: view.getBigInt64(row * WIDE_CELL + 8, true),
      });
    }
    case "ARRAY": {
      const view = cells(WIDE_CELL);
      const child = duckdb.list_vector_get_child(vector);
      const elements = readVector(child, type.element, duckdb.list_vector_get_size(vector));
      return (row) => {
        const start = view.getUint32(row * WIDE_CELL, true);
        return elements.slice(start, start + view.getUint32(row * WIDE_CELL + 8, true));
      };
    }
    case "STRUCT":
    case "RANGE": {
      const members = memberTypes(type).map((member, index) =>
        readVector(duckdb.struct_vector_get_child(vector, index), member, rowCount),
      );
      return (row) => members.map((values) => values[row] ?? null);
    }
    case "BYTES":
      return stringReader(
        cells(WIDE_CELL),
        isPresent,
        (bytes, start, end) => new Uint8Array(bytes.subarray(start, end)),
      );
    case "BIGNUMERIC":
      return stringReader(cells(WIDE_CELL), isPresent, readBignum);
    default:
      return stringReader(cells(WIDE_CELL), isPresent, (bytes, start, end) => bytes.toString("utf8", start, end));
  }
}

/** Following a pointer costs far more than decoding a string, so strings that lie close together are fetched as one run. */
function stringReader(
  view: DataView,
  isPresent: RowTest,
  decode: (bytes: Buffer, start: number, end: number) => Value,
): CellReader {
  const inline = Buffer.from(view.buffer, view.byteOffset, view.byteLength);
  const lengthAt = (row: number): number => view.getUint32(row * WIDE_CELL, true);
  const addressAt = (row: number): number =>
    view.getUint32(row * WIDE_CELL + 8, true) + view.getUint32(row * WIDE_CELL + 12, true) * 2 ** 32;

  function runFrom(first: number): { address: number; bytes: Buffer } {
    let [lowest, start, end] = [first, addressAt(first), addressAt(first) + lengthAt(first)];
    for (let row = first + 1; row * WIDE_CELL < view.byteLength; row++) {
      if (!isPresent(row) || lengthAt(row) <= LONGEST_INLINE) continue;
      const address = addressAt(row);
      if (address - end >= SMALLEST_PAGE || start - address - lengthAt(row) >= SMALLEST_PAGE) break;
      if (address < start) [lowest, start] = [row, address];
      end = Math.max(end, address + lengthAt(row));
    }
    const pointer = view.byteOffset + lowest * WIDE_CELL + 8;
    const bytes = duckdb.get_data_from_pointer(view.buffer as ArrayBuffer, pointer, end - start);
    return { address: start, bytes: Buffer.from(bytes.buffer, bytes.byteOffset, end - start) };
  }

  let run: ReturnType<typeof runFrom> | undefined;
  return (row) => {
    const length = lengthAt(row);
    if (length <= LONGEST_INLINE) return decode(inline, row * WIDE_CELL + 4, row * WIDE_CELL + 4 + length);
    const address = addressAt(row);
    if (!run || address < run.address || address + length > run.address + run.bytes.length) run = runFrom(row);
    return decode(run.bytes, address - run.address, address - run.address + length);
  };
}

function readBignum(bytes: Buffer, start: number, end: number): bigint {
  const stored = BigInt(`0x${bytes.toString("hex", start + BIGNUM_HEADER.bytes, end)}`);
  const positive = bytes.readUIntBE(start, BIGNUM_HEADER.bytes) >= BIGNUM_HEADER.positive;
  return positive ? stored : -BigInt.asUintN((end - start - BIGNUM_HEADER.bytes) * 8, ~stored);
}

/** A chunk's values, one array a column. */
export function readColumns(chunk: duckdb.DataChunk, types: readonly SqlType[]): Value[][] {
  const rowCount = duckdb.data_chunk_get_size(chunk);
  return types.map((type, index) => readVector(duckdb.data_chunk_get_vector(chunk, index), type, rowCount));
}

export function readRows(chunk: duckdb.DataChunk, types: readonly SqlType[]): Value[][] {
  const columns = readColumns(chunk, types);
  const length = duckdb.data_chunk_get_size(chunk);
  return Array.from({ length }, (_, row) => columns.map((values) => values[row] ?? null));
}

/** Fills a vector whose DuckDB type is the one for `type`. */
export function writeVector(vector: duckdb.Vector, type: SqlType, values: readonly Value[]): void {
  if (values.length === 0) return;
  writeCells(vector, type, values);
  writeValidity(vector, values);
}

function writeValidity(vector: duckdb.Vector, values: readonly Value[]): void {
  if (!values.includes(null)) return;
  const mask = new Uint8Array(validityBytes(values.length)).fill(0xff);
  values.forEach((value, row) => {
    if (value === null) mask[row >> 3] = (mask[row >> 3] ?? 0) & ~(1 << (row & 7));
  });
  duckdb.vector_ensure_validity_writable(vector);
  duckdb.copy_data_to_vector_validity(vector, 0, mask.buffer, 0, mask.length);
}

function writeCells(vector: duckdb.Vector, type: SqlType, values: readonly Value[]): void {
  const each = (write: (value: Value, row: number) => void): void => {
    values.forEach((value, row) => {
      if (value !== null) write(value, row);
    });
  };
  const fixed = (width: number, write: (view: DataView, offset: number, value: Value) => void): void => {
    const buffer = new ArrayBuffer(values.length * width);
    const view = new DataView(buffer);
    each((value, row) => write(view, row * width, value));
    duckdb.copy_data_to_vector(vector, 0, buffer, 0, buffer.byteLength);
  };
  switch (type.kind) {
    case "BOOL":
      return fixed(1, (view, offset, value) => view.setUint8(offset, Number(value)));
    case "DATE":
      return fixed(4, (view, offset, value) => view.setInt32(offset, value as number, true));
    case "FLOAT64":
      return fixed(8, (view, offset, value) => view.setFloat64(offset, value as number, true));
    case "INT64":
    case "TIME":
    case "DATETIME":
    case "TIMESTAMP":
      return fixed(8, (view, offset, value) => view.setBigInt64(offset, value as bigint, true));
    case "NUMERIC":
      return fixed(WIDE_CELL, (view, offset, value) => {
        view.setBigUint64(offset, value as bigint, true);
        view.setBigInt64(offset + 8, (value as bigint) >> 64n, true);
      });
    case "INTERVAL":
      return fixed(WIDE_CELL, (view, offset, value) => {
        const { months, days, micros } = value as Interval;
        view.setInt32(offset, months, true);
        view.setInt32(offset + 4, days, true);
        view.setBigInt64(offset + 8, micros, true);
      });
    case "ARRAY": {
      const elements: Value[] = [];
      fixed(WIDE_CELL, (view, offset, value) => {
        const array = value as readonly Value[];
        view.setUint32(offset, elements.length, true);
        view.setUint32(offset + 8, array.length, true);
        for (const element of array) elements.push(element);
      });
      duckdb.list_vector_reserve(vector, elements.length);
      duckdb.list_vector_set_size(vector, elements.length);
      return writeVector(duckdb.list_vector_get_child(vector), type.element, elements);
    }
    case "STRUCT":
    case "RANGE":
      return writeMembers(vector, type, values);
    case "BYTES":
      return each((value, row) => duckdb.vector_assign_string_element_len(vector, row, value as Uint8Array));
    case "BIGNUMERIC":
      return each((value, row) => duckdb.vector_assign_string_element_len(vector, row, bignumBytes(value as bigint)));
    default:
      return each((value, row) => duckdb.vector_assign_string_element(vector, row, value as string));
  }
}

function writeMembers(vector: duckdb.Vector, type: SqlType, values: readonly Value[]): void {
  const members = memberTypes(type);
  // A struct with no fields is stored with one that is always NULL.
  (members.length > 0 ? members : [BOOL]).forEach((member, index) => {
    const column = values.map((value) => (value as readonly Value[] | null)?.[index] ?? null);
    writeVector(duckdb.struct_vector_get_child(vector, index), member, column);
  });
}

function bignumBytes(value: bigint): Uint8Array {
  const hex = (value < 0n ? -value : value).toString(16);
  const length = Math.ceil(hex.length / 2);
  const bytes = Buffer.allocUnsafe(BIGNUM_HEADER.bytes + length);
  bytes.writeUIntBE(BIGNUM_HEADER.positive | length, 0, BIGNUM_HEADER.bytes);
  bytes.write(hex.padStart(length * 2, "0"), BIGNUM_HEADER.bytes, "hex");
  if (value < 0n) bytes.forEach((byte, index) => (bytes[index] = ~byte));
  return bytes;
}
