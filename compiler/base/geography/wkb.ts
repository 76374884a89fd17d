// Well-known binary: a byte order, a type code, then counts and coordinates.
import { ValueError } from "../values.js";
import { DEEPEST_COLLECTION, GEOMETRY_TYPES, NESTING, NO_GEOMETRY, type Geometry } from "./geography.js";
import { isPosition, type Coordinates } from "./wkt.js";

const LITTLE_ENDIAN = 1;

/** The type of the members of each type that has whole geometries for members. */
const MEMBER_TYPES = { MultiPoint: "Point", MultiLineString: "LineString", MultiPolygon: "Polygon" } as const;

export function writeWkb(geometry: Geometry): Uint8Array {
  const header = [Buffer.of(LITTLE_ENDIAN), countBytes(GEOMETRY_TYPES.indexOf(geometry.type) + 1)];
  const ofMembers = (members: readonly Geometry[]): Uint8Array =>
    Buffer.concat([...header, countBytes(members.length), ...members.map(writeWkb)]);
  switch (geometry.type) {
    case "GeometryCollection":
      return ofMembers(geometry.geometries);
    case "MultiPoint":
    case "MultiLineString":
    case "MultiPolygon": {
      const type = MEMBER_TYPES[geometry.type];
      return ofMembers(geometry.coordinates.map((coordinates) => ({ type, coordinates }) as Geometry));
    }
    default:
      return Buffer.concat([...header, coordinateBytes(geometry.coordinates)]);
  }
}

function countBytes(count: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(count);
  return bytes;
}

function coordinateBytes(item: Coordinates): Buffer {
  if (!isPosition(item)) return Buffer.concat([countBytes(item.length), ...item.map(coordinateBytes)]);
  const bytes = Buffer.alloc(16);
  bytes.writeDoubleLE(item[0], 0);
  bytes.writeDoubleLE(item[1], 8);
  return bytes;
}

export function readWkb(bytes: Uint8Array): Geometry {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let offset = 0;
  const take = (size: number): number => {
    if (offset + size > bytes.length) fail("they end too soon");
    offset += size;
    return offset - size;
  };

  const readGeometry = (depth: number): Geometry => {
    const order = view.getUint8(take(1));
    if (order > LITTLE_ENDIAN) fail(`${order} is no byte order`);
    if (depth > DEEPEST_COLLECTION) fail("its collections are nested too deeply");
    const readCount = (): number => view.getUint32(take(4), order === LITTLE_ENDIAN);
    const readNumber = (): number => view.getFloat64(take(8), order === LITTLE_ENDIAN);
    const readList = <T>(item: () => T): T[] => {
      const items: T[] = [];
      for (let count = readCount(); count > 0; count--) items.push(item());
      return items;
    };
    const readCoordinates = (nesting: number): Coordinates =>
      nesting === 0 ? [readNumber(), readNumber()] : readList(() => readCoordinates(nesting - 1));

    const code = readCount();
    const type = GEOMETRY_TYPES[code - 1] ?? fail(`${code} is no type of two-dimensional shape`);
    switch (type) {
      case "GeometryCollection":
        return { type, geometries: readList(() => readGeometry(depth + 1)) };
      case "MultiPoint":
      case "MultiLineString":
      case "MultiPolygon": {
        const members = readList(() => readGeometry(depth + 1)).filter((member) => member !== NO_GEOMETRY);
        const coordinates = members.map((member) =>
          member.type === MEMBER_TYPES[type] ? member.coordinates : fail(`a ${type} holds a ${member.type}`),
        );
        return { type, coordinates } as Geometry;
      }
      default: {
        const coordinates = readCoordinates(NESTING[type]);
        // An empty point is written as a pair of NaNs.
        return coordinates.every(Number.isNaN) ? NO_GEOMETRY : ({ type, coordinates } as Geometry);
      }
    }
  };

  const geometry = readGeometry(0);
  return offset === bytes.length ? geometry : fail("more bytes follow the shape");
}

function fail(cause: string): never {
  throw new ValueError(`The bytes are not a geography in WKB: ${cause}.`);
}
