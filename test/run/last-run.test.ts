import { expect, test } from "@jest/globals";
import { readLastRun } from "../../compiler/run/last-run.js";
import { project } from "../support/project.js";

test("a run under a schema suffix leaves the record of the other runs", async () => {
  const shop = project({
    broken: 'config { type: "table" }\nSELECT 1 / 0 AS n',
    fine: 'config { type: "table" }\nSELECT 1 AS n',
  });
  await shop.run();
  await shop.run({ actions: ["fine"], overrides: { schemaSuffix: "dev" } });
  const { earlier } = readLastRun({ projectFolder: shop.folder, settings: { vars: {} }, engine: "local" });
  expect(earlier).toContainEqual(
    expect.objectContaining({ name: expect.stringContaining("analytics.broken"), status: "failed" }),
  );
});
