// Writes docs/errors.md from the catalogue of diagnostics. With --print, it prints the page instead.
import { writeFileSync } from "node:fs";
import { CATALOGUE } from "../dist/base/catalogue.js";

const INTRODUCTION = `# Errors and warnings

<!-- Written by \`npm run docs\` from compiler/base/catalogue.ts. -->

A message gives the file and line, the cause and what to do. It also has a code, which the editor and \`--json\` show.
Messages may be reworded, but a code keeps its meaning, so a program can branch on it.`;

const sections = Object.entries(CATALOGUE).map(([title, entries]) => {
  const rows = Object.entries(entries).map(([code, [meaning, remedy]]) => `| \`${code}\` | ${meaning} | ${remedy} |`);
  return [`## ${title}`, "", "| Code | Meaning | What to do |", "| --- | --- | --- |", ...rows].join("\n");
});

const page = `${[INTRODUCTION, ...sections].join("\n\n")}\n`;
if (process.argv.includes("--print")) process.stdout.write(page);
else writeFileSync(new URL("../docs/errors.md", import.meta.url), page);
