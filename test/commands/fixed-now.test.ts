import { expect, test } from "@jest/globals";
import { runUnitTests } from "../../compiler/commands/test/index.js";
import { compile } from "../../compiler/index.js";
import { project } from "../support/project.js";

test("a test's now stops the clock in the query, its inputs and the project's functions", async () => {
  const testAt = (now) => `config { type: "test", dataset: "ages", now: "${now}" }
    input "people" { SELECT DATE_SUB(CURRENT_DATE, INTERVAL 3 DAY) AS born, 7 AS current_time }
    SELECT DATE "2024-12-10" AS born, 3 AS days, DATE "2024-12-14" AS in_tokyo, 7 AS current_time`;
  const { folder } = project({
    people: `config { type: "declaration" }`,
    age: `config { hasOutput: true }\nCREATE FUNCTION \${self()}(d DATE) AS (DATE_DIFF(CURRENT_DATE(), d, DAY))`,
    ages: `config { type: "view" }
      SELECT born, \${ref("age")}(born) AS days, CURRENT_DATE("Asia/Tokyo") AS in_tokyo, current_time FROM \${ref("people")}`,
    a_right: testAt("2024-12-13 21:00:00+01"),
    b_earlier: testAt("2024-12-13"),
    c_unreadable: testAt("noon"),
  });
  const [right, earlier, unreadable] = await runUnitTests(compile(folder), { projectFolder: folder });
  expect([right.diagnostics, earlier.status]).toEqual([[], "failed"]);
  expect(unreadable.diagnostics).toMatchObject([{ message: 'now must be a timestamp, not "noon".' }]);
});
