// Writes docs/functions.md from the function table. With --print, it writes the page to standard output instead.
import { writeFileSync } from "node:fs";
import { FAMILIES } from "../dist/googlesql/functions/index.js";
import { isDocumented, isMissing } from "../dist/googlesql/restrictions/functions.js";
import { hasForm } from "../dist/translate/functions/coverage.js";

const TITLES = {
  "date-time": "Dates, times and intervals",
  format: "Formatting",
  hash: "Hashes",
  json: "JSON",
  net: "Networks",
  regexp: "Regular expressions",
};

const CLAUSES = {
  distinct: "`DISTINCT`",
  nulls: "`IGNORE NULLS`",
  having: "`HAVING MAX`",
  orderBy: "`ORDER BY`",
  limit: "`LIMIT`",
  frame: "a window frame",
};

const INTRODUCTION = `# Functions

Every function that sqlxc knows, for \`check\` and for the local engine. [SQL on the local engine](sql.md) covers
operators, known differences and limits. \`npm run docs\` generates this page from the function table.

In a signature, \`name?\` may be left out, \`name =>\` may be given by name, and \`...name\` may be repeated. \`T\` is the common
type of all that is passed as \`T\`, and \`ANY\` is any type. \`KEYWORD\` is a bare word such as \`MONTH\`, and \`STEP\` is written
\`INTERVAL 3 DAY\`.`;

const titleOf = (family) => TITLES[family] ?? family[0].toUpperCase() + family.slice(1);
const inCell = (text) => text.replaceAll("|", "\\|");

function rowOf([name, { signatures, summary, clauses = [] }]) {
  const sentences = [summary];
  const taken = clauses.filter((clause) => clause !== "having" || name === "ANY_VALUE");
  if (taken.length > 0) sentences.push(`Takes ${taken.map((clause) => CLAUSES[clause]).join(", ")}.`);
  if (!isDocumented(name)) sentences.push("**Not in BigQuery's reference, so a call gets a warning.**");
  if (!hasForm(name)) sentences.push("**Checked, but refused by the local engine.**");
  const cells = [`\`${name}\``, signatures.map((signature) => `\`${signature}\``).join("<br>"), sentences.join(" ")];
  return `| ${cells.map(inCell).join(" | ")} |`;
}

function sectionsOf([family, table]) {
  const functions = Object.entries(table).filter(([name]) => !name.startsWith("$") && !isMissing(name));
  if (functions.length === 0) return [];
  const rows = functions.toSorted(([a], [b]) => (a < b ? -1 : 1)).map(rowOf);
  return [`## ${titleOf(family)}`, ["| Function | Signatures | Gives |", "| --- | --- | --- |", ...rows].join("\n")];
}

const page = `${[INTRODUCTION, ...Object.entries(FAMILIES).flatMap(sectionsOf)].join("\n\n")}\n`;
if (process.argv.includes("--print")) process.stdout.write(page);
else writeFileSync(new URL("../docs/functions.md", import.meta.url), page);
