import { posix } from "node:path";
import { SaxesParser } from "saxes";
import yauzl from "yauzl";
import { UserError } from "../../base/diagnostic.js";
import { messageOf } from "../../duckdb/errors.js";
import { looseName } from "../headers.js";
import type { InputFile } from "../reader.js";
import { styleOf, type NumberStyle } from "./numbers.js";

/** One sheet of a workbook, and what it takes to read its cells. */
export interface Sheet {
  readonly part: string;
  /** The texts that cells name by their index. */
  readonly strings: readonly string[];
  readonly styles: readonly NumberStyle[];
  readonly is1904: boolean;
  /** The program that wrote it leaves its formulas to the next one that opens it. */
  readonly awaitsCalculation: boolean;
}

interface Link {
  readonly id: string | undefined;
  /** The last word of its type, such as "styles". */
  readonly kind: string;
  readonly part: string;
}

/** A workbook's shared strings are limited, since they are held in memory while the sheet is streamed. */
const MOST_STRING_GIGABYTES = 1;
const MOST_EMPTY_SHEET_BYTES = 2 ** 16;

export async function findSheet(archive: Archive, name: string | undefined): Promise<Sheet> {
  const book = (await linksOf(archive, "")).find(({ kind }) => kind === "officeDocument")?.part;
  if (!book?.endsWith("workbook.xml")) throw notWorkbook(archive.file);
  const sheets: Attributes[] = [];
  let [is1904, awaitsCalculation] = [false, false];
  await archive.read(book, {
    open(element, attributes) {
      if (element === "sheet") sheets.push(attributes);
      if (element === "workbookPr") is1904 ||= isSet(attributes.date1904);
      if (element === "calcPr") awaitsCalculation ||= isSet(attributes.fullCalcOnLoad);
    },
  });
  const links = await linksOf(archive, book);
  const partOf = (wanted: string): string | undefined => links.find(({ kind }) => kind === wanted)?.part;
  const cellsOf = (sheet: Attributes): string | undefined => {
    const [, id] = Object.entries(sheet).find(([key]) => key.endsWith(":id")) ?? [];
    return links.find((link) => link.id === id)?.part;
  };
  const filled: Attributes[] = [];
  for (const sheet of name === undefined ? sheets : [])
    if (!(await isEmpty(archive, cellsOf(sheet)))) filled.push(sheet);
  const part = cellsOf(chooseSheet(archive.file, filled.length > 0 ? filled : sheets, name));
  if (!part) throw damaged(archive.file, "the sheet's cells are missing");
  const strings = await readStrings(archive, partOf("sharedStrings"));
  return { part, is1904, awaitsCalculation, strings, styles: await readStyles(archive, partOf("styles")) };
}

const isSet = (flag: string | undefined): boolean => flag === "1" || flag === "true";

/** A new workbook may come with several sheets, which most people leave as they are. */
async function isEmpty(archive: Archive, part: string | undefined): Promise<boolean> {
  if (!part || (archive.bytesOf(part) ?? Infinity) > MOST_EMPTY_SHEET_BYTES) return false;
  let hasValue = false;
  await archive.read(part, { open: (element) => void (hasValue ||= ["v", "is", "f"].includes(element)) });
  return !hasValue;
}

/** The parts that a part refers to. The empty name stands for the whole archive. */
async function linksOf(archive: Archive, part: string): Promise<Link[]> {
  const folder = posix.dirname(part);
  const list = posix.join(folder, "_rels", `${posix.basename(part)}.rels`);
  const links: Link[] = [];
  if (archive.bytesOf(list) === undefined) return links;
  await archive.read(list, {
    open(_, { Id: id, Type: type = "", Target: target }) {
      if (target) links.push({ id, kind: posix.basename(type), part: posix.resolve("/", folder, target).slice(1) });
    },
  });
  return links;
}

function chooseSheet(file: InputFile, sheets: readonly Attributes[], wanted: string | undefined): Attributes {
  const named = (simplify: (name: string) => string): Attributes[] =>
    sheets.filter(({ name = "" }) => simplify(name) === simplify(wanted ?? ""));
  const visible = sheets.filter(({ state = "visible" }) => state === "visible");
  const candidates = wanted === undefined ? [visible] : [named(String), named(looseName)];
  const [sheet] = candidates.find(({ length }) => length === 1) ?? [];
  if (sheet) return sheet;
  const names = sheets.map(({ name }) => JSON.stringify(name));
  throw new UserError({
    code: "unknown-sheet",
    message: `The workbook has ${wanted === undefined ? "several sheets" : `no sheet "${wanted}". Its sheets are`}: ${names.join(", ")}.`,
    hint: `Name one in the load's config, as in sheet: ${names[0]}.`,
    place: { file: file.shown },
  });
}

/** Gathers the text of one string, which may come in runs of different fonts, and with a guide to its pronunciation. */
export class StringText {
  private gathered = "";
  private isInText = false;
  private isInGuide = false;

  /** Notes that an element opens or closes. */
  pass(element: string, opens: boolean): void {
    if (element === "t") this.isInText = opens;
    else if (element === "rPh") this.isInGuide = opens;
  }

  add(text: string): void {
    if (this.isInText && !this.isInGuide) this.gathered += text;
  }

  take(): string {
    const text = unescaped(this.gathered);
    this.gathered = "";
    return text;
  }
}

/** A character that XML cannot hold is written like `_x000D_`. */
export const unescaped = (text: string): string =>
  text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

async function readStrings(archive: Archive, part: string | undefined): Promise<string[]> {
  const strings: string[] = [];
  const bytes = part && archive.bytesOf(part);
  if (!bytes) return strings;
  if (bytes > MOST_STRING_GIGABYTES * 2 ** 30) throw tooLarge(archive.file, part, MOST_STRING_GIGABYTES);
  const string = new StringText();
  await archive.read(part, {
    open: (element) => string.pass(element, true),
    text: (text) => string.add(text),
    close: (element) => (element === "si" ? strings.push(string.take()) : string.pass(element, false)),
  });
  return strings;
}

async function readStyles(archive: Archive, part: string | undefined): Promise<NumberStyle[]> {
  const styles: NumberStyle[] = [];
  if (!part) return styles;
  const codes = new Map<string, string | undefined>();
  let isInCellFormats = false;
  await archive.read(part, {
    open(element, { numFmtId: id = "0", formatCode }) {
      if (element === "numFmt") codes.set(id, formatCode);
      if (element === "cellXfs") isInCellFormats = true;
      if (element === "xf" && isInCellFormats) styles.push(styleOf(Number(id), codes.get(id)));
    },
  });
  return styles;
}

const notWorkbook = (file: InputFile): UserError =>
  new UserError({
    code: "unsupported-file",
    message: "The file is a zip archive, or a workbook that is not a plain .xlsx: a load cannot read it.",
    hint: "Unpack the archive, or save the workbook as .xlsx with no password.",
    place: { file: file.shown },
  });

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Hears the XML of one part. Names come without their namespace's prefix. */
export interface XmlListener {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

/** Far above the largest sheet that Excel can hold in memory. */
const MOST_PART_GIGABYTES = 16;

const withoutPrefix = (name: string): string => name.slice(name.indexOf(":") + 1);

/** The zip file that a workbook is, whose parts are XML. */
export class Archive {
  private constructor(
    readonly file: InputFile,
    private readonly zip: yauzl.ZipFile,
    private readonly parts: ReadonlyMap<string, yauzl.Entry>,
  ) {}

  static async open(file: InputFile, path: string): Promise<Archive> {
    let zip: yauzl.ZipFile | undefined;
    try {
      zip = await yauzl.openPromise(path, { autoClose: false });
      const parts = new Map<string, yauzl.Entry>();
      for await (const entry of zip.eachEntry()) parts.set(entry.fileName.toLowerCase(), entry);
      return new Archive(file, zip, parts);
    } catch (error) {
      zip?.close();
      throw damaged(file, messageOf(error));
    }
  }

  /** The unpacked size of a part, if there is such a part. */
  bytesOf(part: string): number | undefined {
    return this.parts.get(part.toLowerCase())?.uncompressedSize;
  }

  /** Parses a part piece by piece, and pauses after each. */
  async *stream(part: string, listener: XmlListener): AsyncGenerator<void, void> {
    const entry = this.parts.get(part.toLowerCase());
    if (!entry) throw damaged(this.file, `it has no ${part}`);
    if (entry.uncompressedSize > MOST_PART_GIGABYTES * 2 ** 30) throw tooLarge(this.file, part, MOST_PART_GIGABYTES);
    const parser = new SaxesParser({ xmlns: false, position: false });
    parser.on("opentag", ({ name, attributes }) => listener.open?.(withoutPrefix(name), attributes));
    parser.on("closetag", ({ name }) => listener.close?.(withoutPrefix(name)));
    parser.on("text", (text) => listener.text?.(text));
    parser.on("cdata", (text) => listener.text?.(text));
    try {
      const xml = await this.zip.openReadStreamPromise(entry);
      for await (const piece of xml.setEncoding("utf8") as AsyncIterable<string>) {
        this.file.signal.throwIfAborted();
        parser.write(piece);
        yield;
      }
      parser.close();
    } catch (error) {
      this.file.signal.throwIfAborted();
      throw error instanceof UserError ? error : damaged(this.file, messageOf(error));
    }
  }

  async read(part: string, listener: XmlListener): Promise<void> {
    const pieces = this.stream(part, listener);
    while (!(await pieces.next()).done);
  }

  close(): void {
    this.zip.close();
  }
}

export const damaged = (file: InputFile, cause: string): UserError =>
  new UserError({
    code: "bad-workbook",
    message: `The workbook is damaged or cut short: ${cause.replace(/\.$/, "")}.`,
    hint: "Copy or download it again.",
    place: { file: file.shown },
  });

export const tooLarge = (file: InputFile, part: string, gigabytes: number): UserError =>
  new UserError({
    code: "bad-workbook",
    message: `The workbook's ${part} unpacks to more than ${gigabytes} GB.`,
    hint: "Save the sheet as CSV.",
    place: { file: file.shown },
  });
