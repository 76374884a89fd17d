// Well-known text: `POLYGON((0 0, 1 0, 1 1, 0 0))`.
import { ValueError } from "../values.js";
import { DEEPEST_COLLECTION, GEOMETRY_TYPES, NESTING, NO_GEOMETRY, type Geometry, type Position } from "./geography.js";

const TOKEN = /[^\s(),]+|\S/g;
const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

export type Coordinates = Position | readonly Coordinates[];

export const isPosition = (coordinates: Coordinates): coordinates is Position => typeof coordinates[0] === "number";

/** With every digit of each coordinate. */
export function writeWkt(geometry: Geometry): string {
  if (geometry.type === "GeometryCollection") {
    const { geometries } = geometry;
    return `GEOMETRYCOLLECTION${geometries.length === 0 ? " EMPTY" : `(${geometries.map(writeWkt).join(", ")})`}`;
  }
  const write = (item: Coordinates): string => (isPosition(item) ? item.join(" ") : `(${item.map(write).join(", ")})`);
  return geometry.type.toUpperCase() + write(geometry.type === "Point" ? [geometry.coordinates] : geometry.coordinates);
}

export function readWkt(text: string): Geometry {
  const reader = new WktReader(text);
  const geometry = reader.geometry(0);
  reader.expectEnd();
  return geometry;
}

class WktReader {
  private readonly tokens: readonly string[];
  private next = 0;

  constructor(text: string) {
    this.tokens = text.match(TOKEN) ?? [];
  }

  geometry(depth: number): Geometry {
    if (depth > DEEPEST_COLLECTION) throw new ValueError("The geography's collections are nested too deeply.");
    const type = GEOMETRY_TYPES.find((name) => this.accept(name.toUpperCase())) ?? this.fail("a shape such as POINT");
    if (this.accept("EMPTY")) return NO_GEOMETRY;
    switch (type) {
      case "GeometryCollection":
        return { type, geometries: this.list(() => this.geometry(depth + 1)) };
      case "Point":
        return { type, coordinates: this.bracketedPosition() };
      case "MultiPoint":
        return {
          type,
          coordinates: this.list(() => (this.peek() === "(" ? this.bracketedPosition() : this.position())),
        };
      default:
        return { type, coordinates: this.coordinates(NESTING[type]) } as Geometry;
    }
  }

  expectEnd(): void {
    if (this.peek() !== undefined) this.fail("nothing more");
  }

  private coordinates(nesting: number): Coordinates {
    return nesting === 0 ? this.position() : this.list(() => this.coordinates(nesting - 1));
  }

  private bracketedPosition(): Position {
    this.expect("(");
    const position = this.position();
    this.expect(")");
    return position;
  }

  private position(): Position {
    return [this.number(), this.number()];
  }

  private number(): number {
    if (!NUMBER.test(this.peek() ?? "")) this.fail("a number");
    return Number(this.tokens[this.next++]);
  }

  private list<T>(item: () => T): T[] {
    const items: T[] = [];
    this.expect("(");
    do if (!this.accept("EMPTY")) items.push(item());
    while (this.accept(","));
    this.expect(")");
    return items;
  }

  private peek(): string | undefined {
    return this.tokens[this.next];
  }

  private accept(token: string): boolean {
    const isThere = this.peek()?.toUpperCase() === token;
    if (isThere) this.next++;
    return isThere;
  }

  private expect(token: string): void {
    if (!this.accept(token)) this.fail(`'${token}'`);
  }

  private fail(expected: string): never {
    const found = this.peek() === undefined ? "its end" : `'${this.peek()?.slice(0, 40)}'`;
    throw new ValueError(`The text is not a geography in WKT: expected ${expected}, but found ${found}.`);
  }
}
