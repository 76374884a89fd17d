import { expect, test } from "@jest/globals";
import iconv from "iconv-lite";
import { failureOf, load } from "./support.js";

const ROWS = 200;

function fileOf(names, encoding) {
  const lines = Array.from({ length: ROWS }, (_, row) => `${row},2024-03-21,${names[row % names.length]},${row}.50\n`);
  return { "a.csv": iconv.encode(`id,day,name,price\n${lines.join("")}`, encoding) };
}

async function check(names, encoding, config?) {
  const { rows } = await load(fileOf(names, encoding), config);
  expect(rows.slice(0, names.length).map(([, , name]) => name)).toEqual(names);
}

test.each([
  [["£10", "€", "“x” –"], "windows-1252"],
  [["Köln", "Straße"], "macintosh"],
  [["Şişli", "Iğdır"], "windows-1254"],
  [["Plzeň", "Jiří Dvořák"], "windows-1250"],
  [["Москва"], "windows-1251"],
  [["田中", "マグカップ"], "shift_jis"],
])("%s in %s is not guessed at, and is read once it is named", async (names, encoding) => {
  const failure = await failureOf(load(fileOf(names, encoding)));
  expect(failure).toMatch(/^a.csv:2: The line holds bytes that are not UTF-8 text\..* set encoding/);
  expect(failure).not.toContain("1252");
  await check(names, encoding, { encoding });
});

test.each(["utf-8", "utf-16le", "utf-16be", "utf-32le"])(
  "a byte order mark says %s, whatever the key",
  async (name) => {
    const files = { "a.csv": iconv.encode("name\nZoë\n", name, { addBOM: true }) };
    expect(await load(files, { encoding: "windows-1252" })).toMatchObject({ columns: "name STRING", rows: [["Zoë"]] });
  },
);

test.each([
  ["a.csv", "name\r\n", (name) => `${name}\r\n`],
  ["a.jsonl", "\n", (name) => `{"name":"${name}"}\n`],
])("one stray byte far into %s is named by its line", async (path, first, lineOf) => {
  const many = Buffer.from(lineOf("Café \uFFFD").repeat(15_000));
  const file = Buffer.concat([Buffer.from(first), many, Buffer.from(lineOf("Zoë"), "latin1"), many]);
  expect(await failureOf(load({ [path]: file }))).toMatch(`${path}:15002: The line holds bytes`);
});

test("a replacement character that the file really holds is text", () => check(["Caf\uFFFD"], "utf-8"));

test("bytes that the named encoding lacks are refused too", async () => {
  const loading = load({ "a.csv": Buffer.from("name\nok\n\x81\n", "latin1") }, { encoding: "windows-1252" });
  expect(await failureOf(loading)).toMatch("a.csv:3: The line holds bytes that are not windows-1252 text.");
});
