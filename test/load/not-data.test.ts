import { describe, expect, test } from "@jest/globals";
import { workbook } from "../support/workbook.js";
import { check, failureOf, load } from "./support.js";

const HEADER = "part,boxes,cost\n";
const PARTS = "Bolt,4,10.50\nNut,7,3.25\nWasher,9,1.10\n";
const BY_DAY = "day,shop,cost\n2024-05-01,East,10.50\n2024-05-02,West,3.25\n2024-05-03,East,1.10\n";
const SKIP = { totalRow: "skip", noteRow: "skip", repeatedHeader: "skip" };

const loadText = (text, config = {}) => load({ "a.csv": text }, config);

describe("a row that is not data stops the load, until its option leaves it out", () => {
  test.each([
    ["a sum with no label", `${HEADER}${PARTS},20,14.85\n`, 5, "totalRow"],
    ["a sum beside an average", `${HEADER}${PARTS}--,20,4.95\n`, 5, "totalRow"],
    ["a total above a note", `${HEADER}${PARTS}Total,20,14.85\nChecked by the night shift,,\n`, 5, "totalRow"],
    ["a total above an average", `${HEADER}${PARTS}Total,20,14.85\nAverage,6.7,4.95\n`, 5, "totalRow"],
    ["named totals", `${HEADER}${PARTS}Total: Steel,11,13.75\nTotal: Store,25,19.00\n`, 5, "totalRow"],
    ["a total in other words", `${HEADER}${PARTS}All parts,20,14.85\n`, 5, "totalRow"],
    ["a total in German", `${HEADER}${PARTS}Summe,20,14.85\n`.replaceAll(",", ";").replaceAll(".", ","), 5, "totalRow"],
    ["a total on top", `${HEADER}Total,20,14.85\n${PARTS}`, 2, "totalRow"],
    [
      "subtotals",
      `${HEADER}Bolt,4,10.50\nNut,7,3.25\nSteel total,11,13.75\nWasher,9,1.10\nTin total,9,1.10\n`,
      4,
      "totalRow",
    ],
    ["a sum whose label is no date", `${BY_DAY}May so far,,14.85\n`, 5, "totalRow"],
    ["a total labelled in the second column", `${BY_DAY},Total,14.85\n`, 5, "totalRow"],
    ["a note in a column of dates", `${BY_DAY}Figures are provisional,,\n`, 5, "noteRow"],
    ["a heading among the days", BY_DAY.replace("2024-05-03", "Next week,,\n2024-05-03"), 4, "noteRow"],
    ["a label and its value", `${HEADER}${PARTS}\nCounted,2024-05-01,\n`, 6, "noteRow"],
    ["a closing balance", `${BY_DAY}Closing balance,,120.00\n`, 5, "noteRow"],
    ["a note below an empty row", `${HEADER}${PARTS}\nConfidential\n`, 6, "noteRow"],
    ["a source", `${HEADER}${PARTS}Source: stores,,\n`, 5, "noteRow"],
    ["a short remark", `${HEADER}${PARTS}Excludes VAT,,\n`, 5, "noteRow"],
    ["a remark of one word", `${HEADER}${PARTS}Confidential,,\n`, 5, "noteRow"],
    ["words below codes", `${HEADER}B-1,4,10.50\nN-2,7,3.25\nW-3,9,1.10\nNight shift,,\n`, 5, "noteRow"],
    ["a lone unit", `${HEADER},-,$\n${PARTS}`, 2, "noteRow"],
    ["a row of units", `${HEADER},pieces,euros\n${PARTS}`, 2, "noteRow"],
    ["a second header", `${HEADER}Bolt,4,10.50\n\uFEFF${HEADER}Nut,7,3.25\nWasher,9,1.10\n`, 3, "repeatedHeader"],
    [
      "a second header with its title",
      `${HEADER}Bolt,4,10.50\nStock list\n${HEADER}Nut,7,3.25\nWasher,9,1.10\n`,
      4,
      "repeatedHeader",
    ],
  ])("%s", async (_, text, line, option) => {
    expect(await failureOf(loadText(text))).toMatch(new RegExp(`^a.csv:${line}: .* ${option}: "skip"`));
    const { rows } = await loadText(text, { [option]: "skip" });
    expect(rows.map((row) => row[2])).toEqual([10.5, 3.25, 1.1]);
  });

  const many = "Bolt,1,0.50\n".repeat(6000);
  test.each([
    ["a sum at the end", `${many},6000,3000.00\n`, "totalRow"],
    ["a note at the end", `${many}\nConfidential,,\n`, "noteRow"],
    ["a sum in the middle", `${many},6000,3000.00\n${many}`, "totalRow"],
    ["a header in the middle", `${many}${HEADER}${many}`, "repeatedHeader"],
  ])("%s of a long file", async (_, rows, option) => {
    expect(await failureOf(loadText(HEADER + rows))).toMatch(new RegExp(`^a.csv:600[23]: .* ${option}`));
  });

  test("in a workbook", async () => {
    const files = { "a.xlsx": workbook({ Stock: [["id", "boxes"], [1, 4], [2, 7], [], ["Counted by hand"]] }) };
    expect(await failureOf(load(files))).toMatch(/^a.xlsx:5: .* noteRow/);
    expect((await load(files, { noteRow: "skip" })).columns).toBe("id INT64, boxes INT64");
  });

  test("the second row of a header of two", async () => {
    const text = "Goods,,Stock\npart,maker,boxes\nBolt,Acme,4\nNut,Acme,7\n";
    expect(await failureOf(loadText(text))).toMatch(/^a.csv:2: .* skipRows: 1/);
  });

  test("keep loads it", async () => {
    const text = `${HEADER}${PARTS}${HEADER}${PARTS},20,14.85\nSource: stores,,\n`;
    const { rows } = await loadText(text, { totalRow: "keep", noteRow: "keep", repeatedHeader: "keep" });
    expect(rows).toHaveLength(9);
  });

  test("no option leaves out a row that was cut short", async () => {
    expect(await failureOf(loadText(`${HEADER}${PARTS}Rivet,2`, SKIP))).toMatch(/^a.csv:5: The row has 2 values/);
  });
});

test.each([
  ["a customer called Total Fitness", "customer,paid\nAda,10\nBen,20\nCleo,5\nTotal Fitness,12\n"],
  ["even with the sum of two others", "customer,paid\nAda,10\nBen,20\nTotal Fitness,30\n"],
  ["or of all, with a town", "customer,town,paid\nAda,Ely,10\nBen,Rye,20\nCleo,Ely,5\nTotal Fitness,Rye,35\n"],
  ["or of three", "customer,paid\nAda,10\nBen,20\nCleo,5\nTotal Fitness,35\n"],
  ["a last word that means a sum", "word\nadd\nsum\n"],
  ["a long title with nothing beside it", "film,year\nUp,2009\nJaws,1975\nThe Good the Bad and the Ugly,\n"],
  ["a company called Total", "company,share\nShell,5\nTotal,5\nEni,3\n"],
  ["a row that happens to hold the sums", `${HEADER}${PARTS}Rivet,20,14.85\n`],
  ["an id that is the sum of the others", "id,name,age\n1,Ada,30\n2,Ben,41\n3,,71\n"],
  ["a row with no label and no sums", `${HEADER}${PARTS},2,0.40\n`],
  ["a row with only its name", `${HEADER}${PARTS}Wing nut,,\n`],
  ["words where numbers are missing", `${HEADER}${PARTS}Rivet,unknown,pending\nPin,2,0.10\n`],
  ["rows set apart by empty ones", `${HEADER}Bolt,4,1\n\nNut,7,3\n\nWing nut,,\n`],
  ["a last name that a note might have", "team,budget\nSales,5\nLegal,7\nData Science,\n"],
  ["one year as a name", "Town,2023\nEly,10\nRye,7\n"],
  ["years in step below an odd name", "Parish,2010,2020\nEly,10,12\nRye,7,9\n"],
  ["common names above words", "Name,City\nAda,Ely\nBen,Rye\n"],
  ["names in another case than their words", "PARISH,SAINT\nEly,Audrey\nRye,Mary\n"],
  ["years as names", "town,2023,2024\nEly,10,12\nRye,7,9\n"],
  ["dates as names", "town,2024-01-01,2024-02-01\nEly,10,12\nRye,7,9\n"],
  ["a number among the names", "town,people,2.5\nEly,10,12\nRye,7,9\n"],
])("%s is no false alarm", async (_, text) => {
  const count = text.split("\n").filter(Boolean).length - 1;
  expect([(await loadText(text)).rows.length, (await loadText(text, SKIP)).rows.length]).toEqual([count, count]);
});

test.each([
  ["below", `${HEADER}${PARTS}\n# Shops\nshop,staff,rent\nEast,2,900\n`, 7],
  ["narrower", `${HEADER}${PARTS}\nshop,staff\nEast,2\n`, 6],
  ["above", `shop,staff\nEast,2\nWest,3\n\n${HEADER}${PARTS}${PARTS}`, 5],
])("a second table, %s, is named as one", async (_, text, line) => {
  expect(await failureOf(loadText(text, SKIP))).toMatch(`a.csv:${line}: The file seems to hold several tables`);
});

test.each([
  ["comments", "# Stock\n# Store: East, upper floor\n#\n".repeat(30)],
  ["labels and values", "Report,Stock\nStore,East\nFrom,2024-05-01\nTo,2024-05-31\nBy,Ada\nStatus,Final\n\n"],
  ["plain lines", "Stock\nEast store\nUpper floor\nMay\nFinal\nIn euros\n"],
])("titles may outnumber the rows: %s", async (_, titles) => {
  const { columns, rows } = await loadText(titles + HEADER + PARTS);
  expect([columns, rows.length]).toEqual(["part STRING, boxes INT64, cost FLOAT64", 3]);
});

describe("a file with no header", () => {
  test.each([
    PARTS,
    "2 May 2024,Rent\n3 May 2024,Water\n",
    "Ada,$5.00\nBen,$7.50\n",
    "Ada,ada@example.com\nBen,ben@example.com\n",
    "Rent,2024-05-02,-500.00\n",
    "Ada,London\nBen,New York\n",
    "US,United States\nFR,France\n",
    "Rent,2000\nWater,35\n",
    "Rent,2000,2000\nWater,35,40\n",
    "K-17,Ada\nK-204,Ben\n",
    `Stock list\n\n${PARTS}`,
  ])("stops the load: %j", async (text) => {
    expect(await failureOf(loadText(text))).toMatch(/looks like data, not a header.* header: false/);
  });

  test("has numbered columns, or the fields in their order", async () => {
    const files = { "a.csv": "Bolt,4\nNut,7\n" };
    const rows = [
      ["Bolt", "4"],
      ["Nut", "7"],
    ];
    await check(files, { header: false }, "column_1 STRING, column_2 INT64", rows);
    await check(
      files,
      { header: false, fields: { part: "STRING", boxes: "STRING" } },
      "part STRING, boxes STRING",
      rows,
    );
    const fields = { boxes: { type: "INT64", headers: ["column_2"] } };
    await check(
      { "a.csv": `Stock\n${files["a.csv"]}` },
      { header: false, skipRows: 1, fields },
      "column_1 STRING, boxes INT64",
      rows,
    );
  });

  test("is told from one whose names are numbers", () =>
    check({ "a.csv": "size,10\nS,4\n" }, { header: true }, "size STRING, _10 INT64", [["S", "4"]]));
});
