import { sqlFromText } from "../../base/sql.js";
import { fold } from "../../googlesql/analysis/names.js";
import { isTemporary, partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { parseScript } from "../../googlesql/syntax/index.js";
import { ownAlias } from "../../googlesql/syntax/table-mentions.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { callRoutine, callTableRoutine } from "./calls.js";
import { asCondition } from "./conditions.js";
import { asTable, inferFrom, inferJoin, named, without } from "./from.js";
import { forbidNull, textOf } from "./function-values.js";
import { ANY_KIND, kindsOf } from "./kinds.js";
import { resolveName, within, type From, type Scope } from "./scope.js";
import { fitTo } from "./set-operations.js";
import {
  findColumn,
  isColumn,
  isHidden,
  isOpening,
  mentionOf,
  type Column,
  type Item,
  type Relation,
  type Term,
} from "./term.js";
import { typeOfNode } from "./written-types.js";

const CLUSTERABLE = ANY_KIND & ~kindsOf("FLOAT64", "JSON", "STRUCT", "ARRAY", "BYTES", "TIME");

/** Reads every statement once, as if each ran. */
export function inferStatements(statements: readonly syntax.Statement[], scope: Scope): void {
  for (const node of statements) inferStatement(node, scope);
}

function inferStatement(node: syntax.Statement, scope: Scope): void {
  const { walk, variables } = scope;
  const { terms, tables } = walk;
  const infer = (value: syntax.Expression | undefined): Term =>
    value ? walk.expression(value, scope) : terms.unknown();
  switch (node.kind) {
    case "query":
      return void walk.query(node, scope);
    case "createTable":
    case "createView":
      return inferCreation(node, scope);
    case "insert":
    case "update":
    case "delete":
    case "merge":
    case "truncate":
      return inferChange(node, scope);
    case "alter":
      return inferAlteration(node, scope);
    case "createFunction": {
      const routine = { node, sql: scope.sql };
      // Its body must be valid even if nothing calls it.
      if (!callTableRoutine(routine, [], scope)) callRoutine(routine, [], scope);
      return tables.defineRoutine(partsOf(node.name), routine);
    }
    case "createProcedure": {
      const parameters = node.parameters.map(({ name, type }): [string, Term] => [
        fold(name.name),
        type ? { type: typeOfNode(type, terms.types), slots: [] } : terms.unknown(),
      ]);
      return node.body.kind === "block"
        ? inferStatement(node.body, { ...scope, variables: new Map(parameters) })
        : undefined;
    }
    case "declare":
      return inferDeclaration(node, infer(node.value), scope);
    case "set":
      return inferAssignment(node, infer(node.value), scope);
    case "conditional":
      infer(node.operand);
      for (const { when, body } of node.branches) {
        infer(when);
        inferStatements(body, scope);
      }
      return inferStatements(node.else, scope);
    case "block":
      return inferStatements([...node.body, ...(node.handler ?? [])], scope);
    case "loop":
      infer(node.while ?? node.until);
      return inferStatements(node.body, scope);
    case "for":
      variables.set(fold(node.variable.name), terms.struct(walk.query(node.query, scope)));
      return inferStatements(node.body, scope);
    case "assert":
      return void walk.expression(node.condition, { ...scope, isAssertion: isDenial(node.condition) });
    case "execute": {
      const text = scope.depth === 0 ? textOf(infer(node.sql)) : undefined;
      const sql = sqlFromText(text ?? "");
      return inferStatements(parseScript(sql).tree, { ...scope, sql: { ...sql, origins: [] }, depth: 1 });
    }
    case "call":
      return node.args.forEach(({ value }) => infer(value));
    case "service":
      return inferService(node, scope);
    case "createSchema":
    case "drop":
    case "raise":
    case "transaction":
    case "break":
    case "continue":
    case "return":
    case "invalid":
      return;
  }
}

function inferDeclaration(node: syntax.Statement & { kind: "declare" }, value: Term, { walk, variables }: Scope): void {
  const type = node.type ? typeOfNode(node.type, walk.terms.types) : value.type;
  value.type.flowInto(type);
  for (const { name } of node.names) variables.set(fold(name), { ...value, type, isLiteral: false });
}

function inferAssignment(node: syntax.Statement & { kind: "set" }, value: Term, { variables }: Scope): void {
  const values = node.tuple ? (value.row?.items.filter(isColumn).map(({ term }) => term) ?? []) : [value];
  node.names.forEach(({ name }, position) => {
    const [old, next] = [variables.get(fold(name)), values[position]];
    if (!old || !next) return;
    next.type.flowInto(old.type);
    variables.set(fold(name), { ...next, type: old.type, isLiteral: false });
  });
}

function inferService({ construct, target, query, columns, clones }: syntax.ServiceStatement, scope: Scope): void {
  const { terms, tables } = scope.walk;
  if (query) scope.walk.query(query, scope);
  // The statements after one of these never run here.
  if (construct === "CREATE MODEL" || construct === "LOAD DATA") tables.hasReadUnknown = true;
  if (!target) return;
  const table = tableNameOf(partsOf(target));
  if (clones) tables.define(table, tables.read(partsOf(clones.path)));
  if (construct !== "CREATE EXTERNAL TABLE") return;
  tables.change(partsOf(target));
  tables.substitute(
    table,
    (columns ?? []).map(({ name, type }) => ({
      name: name.name,
      term: { type: typeOfNode(type, terms.types), slots: [] },
    })),
  );
}

/** `NOT EXISTS (...)`, or a count that has to be zero: the query finds wrong rows. */
function isDenial(node: syntax.Expression): boolean {
  return node.kind === "unary" || (node.kind === "comparison" && node.operator === "=");
}

function inferCreation(node: syntax.CreateTable | syntax.CreateView, scope: Scope): void {
  const { walk } = scope;
  const { terms, tables } = walk;
  const table = tableNameOf(partsOf(node.name));
  const model = node.kind === "createTable" && node.model ? tables.read(partsOf(node.model.path)) : undefined;
  const given = node.query ? walk.query(node.query, scope) : model;
  const declared = node.columns?.map((column): Column => {
    if (!("type" in column)) return { name: column.name.name, term: terms.unknown() };
    return { name: column.name.name, term: { type: typeOfNode(column.type, terms.types), slots: [] } };
  });
  const items = declared
    ? store(given?.items ?? [], declared, scope)
    : (given?.items ?? []).filter((item) => !isHidden(item));
  const isKept = node.ifExists === "keep";
  const isLeftEmpty = declared && !given && isKept && !isTemporary(table) && !tables.madeAs(table);
  const empty = isLeftEmpty && tables.source(table, terms.struct({ items: declared, tests: [] }).type).relation;
  const rows = empty
    ? { ...empty, items: empty.items.filter((item) => !isHidden(item)) }
    : asTable({ items, tests: given?.tests ?? [], rowsOf: given?.rowsOf, isFiltered: given?.isFiltered }, scope);
  for (const { name, notNull } of node.kind === "createTable" ? (node.columns ?? []) : []) {
    const column = notNull && findColumn(rows.items, name.name);
    if (!column) continue;
    column.term.type.isRequired = true;
    forbidNull(column.term, walk);
  }
  if (!isKept) tables.noteInsertion(table);
  if (!isKept || !tables.madeAs(table)) tables.define(table, rows);

  const inTable = within(scope, named(tables.read(partsOf(node.name)), undefined));
  const partition = node.partitionBy && walk.expression(node.partitionBy, inTable);
  if (node.partitionBy?.kind === "name") partition?.type.restrict(kindsOf("DATE"));
  if (node.partitionBy?.kind === "call") restrictPartitionColumn(node.partitionBy, inTable);
  for (const key of node.clusterBy) walk.expression(key, inTable).type.restrict(CLUSTERABLE);
}

/** PARTITION BY takes fewer types than the same functions do elsewhere. */
const PARTITION_COLUMNS: Readonly<Record<string, number>> = {
  DATE: kindsOf("TIMESTAMP", "DATETIME"),
  DATE_TRUNC: kindsOf("DATE"),
  DATETIME_TRUNC: kindsOf("DATETIME"),
  TIMESTAMP_TRUNC: kindsOf("TIMESTAMP"),
  RANGE_BUCKET: kindsOf("INT64"),
};

function restrictPartitionColumn({ name, args: [column] }: syntax.Call, scope: Scope): void {
  const kinds = PARTITION_COLUMNS[partsOf(name).join().toUpperCase()];
  if (column && kinds) scope.walk.expression(column.value, scope).type.restrict(kinds);
}

/** Puts values into columns by position. Gives the columns, which now hold those values too. */
function store(values: readonly Item[], columns: readonly Column[], { walk }: Scope): Column[] {
  const given = fitTo(columns, values, walk);
  return columns.map((column, position) => {
    const value = given[position];
    if (!value || !isColumn(value)) return column;
    const { type, slots } = column.term;
    value.term.type.flowInto(type);
    if (type.isRequired) forbidNull(value.term, walk);
    return {
      name: column.name,
      term: { ...value.term, type, isLiteral: false, slots: [...new Set([...value.term.slots, ...slots])] },
    };
  });
}

function inferChange(node: syntax.DataChange, scope: Scope): void {
  const { walk } = scope;
  const target = named(walk.tables.change(partsOf(node.target)), node.alias?.name ?? ownAlias(node.target));
  const joined = (right: syntax.FromItem, on?: syntax.Expression): Scope =>
    within(scope, inferJoin(target, { form: "inner", right, on, range: node.range }, scope));
  const valuesOf = (row: syntax.ValuesRow, where: Scope): Column[] =>
    row.values.map((value) => ({ name: "", term: walk.expression(value, where) }));
  const update = (items: readonly syntax.UpdateItem[], where: Scope): void => {
    for (const { path, value } of items) {
      walk.expression(value, where).type.flowInto(resolveName({ parts: path }, within(scope, target)).type);
    }
  };
  switch (node.kind) {
    case "insert": {
      const { source } = node;
      if (source.kind === "query") return insert(walk.query(source, scope), node, target, scope);
      return source.rows.forEach((row) => insert({ items: valuesOf(row, scope), tests: [] }, node, target, scope));
    }
    case "update": {
      const where = node.from ? joined(node.from) : within(scope, target);
      asCondition(walk.expression(node.where, where), walk);
      return update(node.items, where);
    }
    case "delete":
      return void asCondition(walk.expression(node.where, within(scope, target)), walk);
    case "merge": {
      const both = joined(node.source, node.on);
      const source = inferFrom(node.source, scope);
      for (const { when, condition, action } of node.clauses) {
        const where = when === "matched" ? both : within(scope, when === "notMatchedByTarget" ? source : target);
        if (condition) asCondition(walk.expression(condition, where), walk);
        if (action.kind === "update") update(action.items, where);
        if (action.kind !== "insert") continue;
        const items = action.row ? valuesOf(action.row, where) : source.items.filter((item) => !isHidden(item));
        insert({ items, tests: source.tests }, { target: node.target, columns: action.columns }, target, scope);
      }
      return;
    }
    case "truncate":
      return;
  }
}

function insert(rows: Relation, into: Pick<syntax.Insert, "target" | "columns">, target: From, scope: Scope): void {
  const { walk } = scope;
  const { terms, tables } = walk;
  const items = target.items.filter((item) => !isHidden(item));
  const listed = into.columns?.map((column) => ({
    name: column.name,
    term: terms.column(items, column.name, mentionOf(scope.sql, column)) ?? terms.unknown(),
  }));
  const all = rows.items.every(isColumn) && !listed ? fitTo(rows.items.filter(isColumn), items, walk) : items;
  if (!listed && all.some(isOpening)) {
    const [ours, theirs] = [all.find(isOpening), rows.items.find(isOpening)];
    return theirs && ours?.of.type.meet(theirs.of.type);
  }
  const stored = store(rows.items, listed ?? all.filter(isColumn), scope);
  const table = tableNameOf(partsOf(into.target));
  if (!tables.madeAs(table)) return;
  tables.noteInsertion(table);
  const current = tables.read(partsOf(into.target)).items.filter((item) => !isHidden(item));
  tables.define(table, {
    items: current.map((item) => (isColumn(item) && findColumn(stored, item.name)) || item),
    tests: rows.tests,
  });
}

function inferAlteration(node: syntax.Alter, scope: Scope): void {
  const { terms, tables } = scope.walk;
  const path = partsOf(node.name);
  if (node.object !== "TABLE") return;
  for (const action of node.actions) {
    const rows = tables.read(path);
    if (!tables.madeAs(tableNameOf(path))) continue;
    const items = rows.items.filter((item) => !isHidden(item));
    const define = (next: readonly Item[], name = path): void =>
      tables.define(tableNameOf(name), { ...rows, items: next });
    if (action.kind === "rename") define(items, [...path.slice(0, -1), ...partsOf(action.to).slice(-1)]);
    if (action.kind === "addColumn" && !findColumn(items, action.column.name.name)) {
      define([
        ...items,
        { name: action.column.name.name, term: { type: typeOfNode(action.column.type, terms.types), slots: [] } },
      ]);
    }
    if (action.kind !== "column") continue;
    const term = terms.column(items, action.name.name) ?? terms.unknown();
    if (action.change.kind === "drop") define(without(items, [action.name.name]));
    if (action.change.kind === "rename")
      define([...without(items, [action.name.name]), { name: action.change.to.name, term }]);
  }
}
