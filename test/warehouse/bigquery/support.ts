import { projectOn } from "../../support/engines.js";

export const POSITIVE = 'assertions: { rowConditions: ["n > 0"] }';

export const action = (type, query, config = "") => `config { type: "${type}", ${config} }\n${query}`;

/** A project on the stand-in, with ways to look at what BigQuery would know of its tables. */
export async function onStandIn(files) {
  const shop = await projectOn("stand-in", files);
  const { catalog } = shop.standIn;
  const nameOf = (name) => ({ project: "shop", dataset: "analytics", name });
  return {
    ...shop,
    catalog,
    resource: (name) => catalog.resource(nameOf(name)),
    details: (name) => catalog.get(nameOf(name)),
    stages: () => catalog.entries().flatMap(({ table }) => (table.name.startsWith("sqlxc_stage_") ? [table] : [])),
    numbers: async () => (await catalog.sql("SELECT n FROM shop.analytics.t ORDER BY n")).rows.flat().map(Number),
    // These tests edit the SQL to get new rows, so the note that stored rows came from older SQL is no problem.
    problems: async (options?) =>
      (await shop.run(options)).actions
        .flatMap(({ diagnostics }) => diagnostics)
        .filter(({ code }) => code !== "older-sql"),
  };
}
