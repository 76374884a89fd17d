// Decides whether DuckDB may read JSON Lines where they lie. By itself it would round 2.5 to an integer, pass over a key
// that it does not know, and take text that is not JSON. So every line is first checked against an outline of those
// before it (outline.ts), and only the few that hold something new are parsed. In any doubt the files go to the slower
// reader, which alone reports what is wrong with them.

import { isUtf8 } from "node:buffer";
import { duckString, type Translation } from "../../translate/translation.js";
import { duckType } from "../../translate/types.js";
import { bytesOf, UTF8, type TextFile } from "../input-file.js";
import { literalPath, type InputFile, type Job } from "../reader.js";
import { keyMatcher, type KeyedField } from "./convert.js";
import { Shape } from "./infer-types.js";
import { Outline } from "./outline.js";
import { isObject, parseLine } from "./records.js";

/** For a smaller file, it costs more to start DuckDB's reader than to do without. */
export const LEAST_DIRECT_BYTES = 2 ** 16;
/** No line may be longer either, which keeps it well within DuckDB's buffer. */
const PIECE_BYTES = 2 ** 20;
/** A line that holds something new is parsed with those after it, so that the pattern is seldom compiled again. */
const LEARNT_BYTES = 2 ** 16;
const LINE_END = 0x0a;

/** What all the lines of some files hold. */
export class Skim {
  readonly shape = new Shape();
  private readonly outline = new Outline();
  private line = /\r?\n/y;

  /** Undefined if the files or the options are for the slower reader. */
  static async of({ options }: Job, inputs: readonly TextFile[]): Promise<Skim | undefined> {
    const { keepsOriginals, nullMarkers = [], decimalSeparator, dateOrder } = options;
    if (keepsOriginals || nullMarkers.length > 0 || decimalSeparator || dateOrder) return undefined;
    const bytes = inputs.reduce((sum, { file }) => sum + file.bytes, 0);
    if (bytes < LEAST_DIRECT_BYTES * inputs.length || inputs.some(({ encoding }) => encoding !== UTF8))
      return undefined;
    const skim = new Skim();
    for (const { file } of inputs) if (!(await skim.seeFile(file))) return undefined;
    return skim;
  }

  /** A query for each file, unless DuckDB might read some field otherwise. An array that is missing is NULL in them. */
  queries({ files, options }: Job, fields: readonly KeyedField[]): Translation[] | undefined {
    const fieldsFilledBy = keyMatcher(fields);
    const positions = new Map<KeyedField, number>();
    const columns: string[] = [];
    for (const [key, outline] of this.outline.keys) {
      const [field, second] = fieldsFilledBy(key).map((index) => fields[index]);
      if (!field && options.otherColumns === "skip") continue;
      if (!field || second || positions.has(field) || !outline.isNativeAs(field.type)) return undefined;
      positions.set(field, columns.push(`${duckString(key)}: ${duckString(duckType(field.type))}`));
    }
    if (columns.length === 0) return undefined;
    const values = fields.map((field) => {
      const position = positions.get(field);
      return position ? `#${position}` : `CAST(NULL AS ${duckType(field.type)})`;
    });
    return files.map(({ path, gzipped }) => {
      const settings = [
        `columns = {${columns.join(", ")}}`,
        `compression = '${gzipped ? "gzip" : "uncompressed"}'`,
        "format = 'newline_delimited', records = true, auto_detect = false, hive_partitioning = false",
      ];
      const source = `read_json(${duckString(literalPath(path))}, ${settings.join(", ")})`;
      return { sql: `SELECT ${values.join(", ")} FROM ${source}`, routines: [] };
    });
  }

  private async seeFile(file: InputFile): Promise<boolean> {
    let rest: Buffer = Buffer.alloc(0);
    for await (const piece of bytesOf(file, PIECE_BYTES)) {
      const [start, end] = [piece.indexOf(LINE_END) + 1, piece.lastIndexOf(LINE_END) + 1];
      const first = Buffer.concat([rest, piece.subarray(0, start || piece.length)]);
      if (first.length > PIECE_BYTES) return false;
      if (start > 0 && !(this.seeLines(first) && this.seeLines(piece.subarray(start, end)))) return false;
      rest = start > 0 ? piece.subarray(end) : first;
    }
    return this.seeLines(Buffer.concat([rest, Buffer.of(LINE_END)]));
  }

  /** The bytes are whole lines, each with its end. */
  private seeLines(bytes: Buffer): boolean {
    if (!isUtf8(bytes)) return false;
    const text = bytes.toString("latin1");
    for (let [at, learntUntil] = [0, 0]; at < text.length;) {
      this.line.lastIndex = at;
      if (this.line.test(text)) at = this.line.lastIndex;
      else if (at < learntUntil) return false;
      else {
        learntUntil = text.indexOf("\n", at + LEARNT_BYTES) + 1 || text.length;
        if (!this.learn(bytes.toString("utf8", at, learntUntil))) return false;
      }
    }
    return true;
  }

  private learn(lines: string): boolean {
    for (const line of lines.split(/\r?\n/).filter(Boolean)) {
      const record = parseLine(line);
      if (record === undefined || !isObject(record) || !this.outline.see(record)) return false;
      this.shape.see(record);
    }
    this.line = new RegExp(String.raw`${this.outline.pattern}?\r?\n`, "y");
    return true;
  }
}
