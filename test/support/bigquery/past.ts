import { fullName, quoteTable } from "../../../compiler/base/table-name.js";
import { nodesIn } from "../../../compiler/googlesql/syntax/table-mentions.js";
import { demand } from "./wire.js";

/** The project in which the copies lie. No request sees it. */
export const PAST_PROJECT = "time-travel";

const WINDOW_MS = 7 * 86_400_000;

/**
 * Time travel. Each table is copied before a job changes it, and before it is deleted. As Google says, a query cannot reach
 * behind a table's deletion, and a copy of `table@milliseconds` can, but loses the partitioning and the tags.
 */
export class Past {
  catalog;
  /** Oldest first: `{ name, until, copy, details, wasDeleted }`. */
  versions = [];

  constructor(catalog) {
    this.catalog = catalog;
  }

  async keep(table, { wasDeleted = false } = {}) {
    const { catalog, versions } = this;
    // Nobody asks for the past of a stage, a lock or a record.
    if (/^_?sqlxc_/.test(table.name) || !catalog.find(table) || catalog.entry(table).kind !== "table") return;
    const copy = { project: PAST_PROJECT, dataset: "past", name: `t${versions.length}` };
    await catalog.sql(`CREATE TABLE ${quoteTable(copy)} COPY ${quoteTable(table)}`);
    const details = structuredClone(catalog.get(table));
    versions.push({ name: fullName(table), until: Number(catalog.now()), copy, details, wasDeleted });
  }

  /** Where the table's rows of that moment lie, and its details then. */
  at(table, moment, { isQuery }) {
    const later = this.versions.filter(({ name, until }) => name === fullName(table) && until > moment);
    const { copy = table, details = this.catalog.get(table) } = later[0] ?? {};
    const isReachable = moment >= Date.now() - WINDOW_MS && moment >= Number(details.settings.creationTime);
    demand(isReachable && !(isQuery && later.some(({ wasDeleted }) => wasDeleted)), `Invalid snapshot time ${moment}.`);
    return { copy, details };
  }

  /** The job's SQL with each table of the past named by its copy, and the details of each by its node. */
  async redirect(text, statements, nameOf) {
    const nodes = nodesIn(statements).flatMap((node) => [node.model ?? node].filter(({ systemTime }) => systemTime));
    const detailsOf = new Map();
    let redirected = text;
    for (const node of nodes.toSorted((a, b) => b.path.range.start - a.path.range.start)) {
      const { path, systemTime, alias } = node;
      const moment = text.slice(systemTime.range.start, systemTime.range.end);
      const { rows } = await this.catalog.sql(`SELECT UNIX_MILLIS(${moment})`);
      const { copy, details } = this.at(nameOf(path), Number(rows[0][0]), { isQuery: true });
      detailsOf.set(node, details);
      const name = quoteTable(copy) + (alias ? ` AS ${alias.name}` : "");
      redirected = redirected.slice(0, path.range.start) + name + redirected.slice(systemTime.range.end);
    }
    return { text: redirected, detailsOf };
  }
}
