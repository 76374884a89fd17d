import { siteOfKey } from "../../base/diagnostic.js";
import { joinSql, type Sql } from "../../base/sql.js";
import { fullName, quoteName, quoteTable } from "../../base/table-name.js";
import {
  isErrorTable,
  type Action,
  type Body,
  type ColumnNote,
  type LoadAction,
  type QuarantiningAction,
} from "../../model/action.js";
import {
  CAUGHT_COLUMN,
  hasErrorTable,
  judgedRows,
  keptRows,
  REASON_COLUMN,
  removesRows,
  setAsideRows,
} from "../../model/quarantine.js";
import type { Session } from "./builder.js";
import { TableBuilder } from "./builders.js";
import { statementFrom, type Context } from "./contextable.js";

const OWN_NOTES: readonly ColumnNote[] = [
  { path: [REASON_COLUMN], description: "Each rule that the row broke, and each value that could not be read." },
  { path: [CAUGHT_COLUMN], description: "When the row was set aside." },
];

/** Defines `<name>_errors` for each table that asks for one, now that project code can no longer move that table. */
export function defineErrorTables(session: Session): void {
  for (const table of [...session.actions]) {
    if (!(table instanceof TableBuilder) || !table.options.errors) continue;
    checkErrorsConfig(table);
    const { target, canonicalTarget, tags, disabled, fileName } = table.proto;
    const errors = new TableBuilder(session, siteOfKey(table.site, ["errors"]));
    const name = `${target.name}_errors`;
    errors.config({ type: "table", name, tags, disabled, description: `The rows that ${target.name} set aside.` });
    errors.options.columns = [...OWN_NOTES, ...(table.options.columns ?? [])];
    errors.options.reservation = table.options.reservation;
    errors.options.renamedFrom = table.options.renamedFrom?.map((former) => `${former}_errors`);
    errors.errorsOf = table;
    Object.assign(errors.proto, {
      target: { ...target, name },
      canonicalTarget: { ...canonicalTarget, name },
      dependencyTargets: [target],
      fileName,
    });
    session.actions.push(errors);
  }
}

function checkErrorsConfig(table: TableBuilder): void {
  const { errors: { tolerance, originals = [] } = {}, columns = [], partitionInputs } = table.options;
  const report = (message: string, hint?: string): void =>
    table.report({ code: "bad-errors", message, hint }, ["errors"]);
  if (!tolerance)
    report("errors needs a tolerance.", 'Say how many rows may be set aside, as in tolerance: 10 or "1%".');
  if (partitionInputs)
    report("A partitioned job cannot have an error table.", "Set the rows aside in a table before it.");
  if (table.kind === "load" && originals.length > 0)
    report("A load keeps the original of every value, so it takes no originals.");
  const tagged = columns.filter(({ policyTags }) => policyTags?.length).map(({ path }) => path[0]);
  const unguarded = originals.find((name) => !tagged.includes(name));
  if (tagged.length > 0 && unguarded) {
    const hint = "Give it a policy tag in columns, since it may hold the same values as a column that has one.";
    report(`The error table would show ${unguarded} to everyone who can read the dataset.`, hint);
  }
}

/** A table's query with its rules applied, or that of an error table, as `context` evaluates them. */
export function keptRowsQuery(tested: TableBuilder, context: Context): Sql {
  const { contextableQuery, site, options } = tested.errorsOf ?? tested;
  const query = statementFrom(contextableQuery, context, site);
  if (!options.errors) return query;
  const rules = (options.rules ?? [])
    .filter(({ input }) => !input)
    .map(({ name = "", when, setAside, duplicates }) => ({ name, setAside, duplicates, written: when }))
    .filter(removesRows)
    .map(({ written, ...rule }) => ({ ...rule, when: statementFrom(written, context, site) }));
  const judged = judgedRows(query, rules);
  return tested.errorsOf ? setAsideRows(judged) : keptRows(judged, rules, options.errors.originals ?? []);
}

/** Gives each table with an error table the query of the rows that it keeps, and the error table that of the others. */
export function linkErrorTables(actions: Action[]): Action[] {
  const quarantining = new Map<string, QuarantiningAction>();
  const linked = actions.map((action) => {
    if (!hasErrorTable(action)) return action;
    const applied = withRulesApplied(action);
    quarantining.set(fullName(action.target), applied);
    return applied;
  });
  return linked.map((action) => {
    const source = isErrorTable(action) && quarantining.get(fullName(action.errorsOf));
    return source ? { ...action, body: errorsBody(source) } : action;
  });
}

function withRulesApplied(action: QuarantiningAction): QuarantiningAction {
  if (action.kind === "load") return action;
  const { rules = [], errors } = action;
  const judged = judgedRows(action.body.query, rules);
  const kept = (body: Body, rows: Sql): Body => ({ ...body, query: keptRows(rows, rules, errors.originals) });
  const columns = action.columns.filter(({ path: [name = ""] }) => !errors.originals.includes(name));
  const applied = { ...action, columns, body: kept(action.body, judged), errors: { ...errors, judged } };
  if (applied.kind !== "incremental") return applied;
  const judgedIncrement = judgedRows(applied.incrementalBody.query, rules);
  const incrementalBody = kept(applied.incrementalBody, judgedIncrement);
  return { ...applied, incrementalBody, errors: { ...applied.errors, judgedIncrement } };
}

/** This shows what the error table holds and where it comes from. A run writes it together with its table. */
function errorsBody(source: QuarantiningAction): Body {
  if (source.kind === "load")
    return { preOperations: [], query: setAsideRows(shapeOfLoad(source)), postOperations: [] };
  return { ...source.body, query: setAsideRows(source.errors.judged ?? ""), postOperations: [] };
}

function shapeOfLoad({ source, target, place }: LoadAction): Sql {
  const texts = source.fields.map(({ name }) => `FORMAT('%t', ${quoteName(name)}) AS ${quoteName(name)}`);
  const values = texts.length > 0 ? `* REPLACE (${texts.join(", ")})` : "*";
  const text = `-- In the place of the rows of ${JSON.stringify(source.from)}, as text:\nSELECT ${values}, '' AS ${REASON_COLUMN}`;
  return joinSql([{ text, origins: [{ offset: 0, place }] }, ` FROM ${quoteTable(target)} LIMIT 0`]);
}
