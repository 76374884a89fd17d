import { expect, test } from "@jest/globals";
import { scratchProject, sqlxc, writeFiles } from "../support/command.js";
import { codeBlocks, typeIn } from "../support/manual.js";

test("the commands of docs/schemas.md, and then a migration that would lose a column", () => {
  const [events, byDay] = codeBlocks("docs/schemas.md", "sqlx");
  const folder = scratchProject({ "definitions/events.sqlx": events, "definitions/events_by_day.sqlx": byDay });
  expect(typeIn(folder, codeBlocks("docs/schemas.md").join(""))).toMatch(
    /built +analytics\.events_by_day[^]*"tables": \[\]/,
  );

  writeFiles(folder, { "definitions/events.sqlx": events.replace(/ +id: .*\n/, "") });
  expect(sqlxc(folder, ["migrate"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--allow-data-loss analytics.events"),
  });
  expect(sqlxc(folder, ["migrate", "--allow-data-loss", "analytics.events"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Made 1 change."),
  });
});
