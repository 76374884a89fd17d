// ZetaSQL parses a whole script, but analyses only a statement at a time. So this walks the script by ZetaSQL's own
// tree, and carries the variables, tables and functions that one statement makes to those after it. Every branch is
// taken once. No code of sqlxc's has a part in it.
import { ANALYZER_OPTIONS, Catalog, signatureOf, structOf } from "./catalog.mjs";
import { limitOf } from "./limits.mjs";

/** gRPC's status for SQL that is at fault, and for what ZetaSQL knows that it lacks. Any other is a failure of the server. */
const ABOUT_THE_SQL = [3, 12];

/** A node of either tree, out of its `Any` wrappers, with the fields of its superclasses as its own. */
function unwrap(node, kinds = []) {
  if (typeof node?.node === "string") return unwrap(node[node.node], [...kinds, node.node]);
  return node && { ...unwrap(node.parent), ...node, kind: kinds.join(" ") };
}

/** Gives a verdict for each statement and condition of a logged job. */
export async function judgeScript(job, zetaSql) {
  const catalog = new Catalog(job);
  const bytes = Buffer.from(job.sql);
  const textOf = (node) => {
    const { start, end } = unwrap(node).parseLocationRange;
    return bytes.subarray(start, end).toString();
  };
  const verdicts = [];

  function fail(error, sql) {
    if (!ABOUT_THE_SQL.includes(error.code)) throw new Error(`ZetaSQL failed on: ${sql}`, { cause: error });
    const message = error.details;
    const followsUnjudged = verdicts.some(({ outcome }) => outcome === "not judged");
    const cause = limitOf({ message, sql, followsUnjudged, catalog });
    verdicts.push({
      outcome: cause ? "not judged" : job.refusal ? "refused by both" : "rejected",
      cause,
      message,
      sql,
    });
  }

  async function analyse(sql) {
    const reply = await zetaSql.analyze(sql, catalog.toProto(), ANALYZER_OPTIONS).catch((error) => fail(error, sql));
    if (reply) verdicts.push({ outcome: "accepted" });
    return reply && unwrap(reply.resolvedStatement);
  }

  const typeOf = async (expression) => (await analyse(`SELECT ${expression}\n`))?.outputColumnList[0].column.type;

  async function walkControl(node) {
    if (node.variableList) {
      const value = node.defaultValue ? textOf(node.defaultValue) : "NULL";
      const type = await typeOf(node.type ? `CAST((${value}\n) AS ${textOf(node.type)})` : value);
      for (const name of type ? node.variableList.identifierList : [])
        catalog.variables.set(name.idString.toLowerCase(), type);
      return;
    }
    if (node.variable && node.query) {
      const query = await analyse(textOf(node.query));
      if (query) catalog.variables.set(node.variable.idString.toLowerCase(), structOf(outputOf(query)));
    }
    if (node.condition) await typeOf(`IF((${textOf(node.condition)}\n), 1, 0)`);
    for (const part of [node.expression, node.structExpression, node.message, node.sql])
      if (part) await typeOf(textOf(part));
    const clauses = [
      node.elseifClauses?.elseifClauses,
      node.whenThenClauses?.whenThenClauses,
      node.handlerList?.exceptionHandlerList,
    ];
    for (const list of [node.statementListNode, node.statementList, node.thenList, node.body]) await walk(list);
    for (const clause of clauses.flatMap((list) => list ?? [])) await walkControl(unwrap(clause));
    await walk(node.elseList);
    if (node.untilClause) await walkControl(unwrap(node.untilClause));
  }

  async function walk(list) {
    for (const statement of list?.statementList ?? []) {
      const node = unwrap(statement);
      if (/ScriptStatement|ExecuteImmediate/.test(node.kind)) await walkControl(node);
      else {
        const resolved = await analyse(textOf(statement));
        if (resolved) follow(resolved, catalog);
      }
    }
  }

  const reply = await zetaSql.parse(job.sql).catch((error) => fail(error, job.sql));
  await walk(reply?.parsedScript.statementListNode);
  return verdicts;
}

const outputOf = ({ outputColumnList }) => outputColumnList.map(({ name, column }) => ({ name, type: column.type }));

/** Does to the catalog what the statement would do to the warehouse. */
function follow(statement, catalog) {
  const { kind, namePath = [], columnDefinitionList, pseudoColumnList = [], alterActionList } = statement;
  const name = catalog.fullName(namePath);
  const { tables, functions } = catalog;
  if (/CreateTable(AsSelect)?Stmt/.test(kind)) {
    const model = unwrap(statement.cloneFrom ?? statement.copyFrom);
    const scan = model?.inputScan ? unwrap(model.inputScan) : model;
    const columns = (scan?.columnList ?? columnDefinitionList).map(({ name, type }) => ({ name, type }));
    const hidden = pseudoColumnList.map(({ name, type }) => ({ name, type, isPseudoColumn: true }));
    const isNew = ({ name }) => !columns.some((column) => column.name === name);
    tables.set(name, [...columns, ...hidden.filter(isNew)]);
  } else if (/CreateViewBase/.test(kind)) tables.set(name, outputOf(statement));
  else if (/CreateFunctionStmt/.test(kind)) {
    const mode = statement.isAggregate ? "AGGREGATE" : "SCALAR";
    const types = statement.signature.argument.map(({ type }) => type);
    if (!types.every(Boolean)) catalog.untypedFunctions.add(name);
    else functions.set(name, { mode, signature: [signatureOf(types, statement.signature.returnType.type)] });
  } else if (/DropStmt/.test(kind)) tables.delete(name);
  for (const action of tables.has(name) ? (alterActionList ?? []) : []) alter(unwrap(action), name, catalog);
}

function alter(action, name, catalog) {
  const { tables } = catalog;
  const columns = tables.get(name) ?? [];
  const isNamed = (wanted) => (column) => column.name.toLowerCase() === wanted.toLowerCase();
  const change = (wanted, changes) =>
    columns.map((column) => (isNamed(wanted)(column) ? { ...column, ...changes } : column));
  if (/AddColumn/.test(action.kind)) {
    const { name: added, type } = action.columnDefinition;
    if (!columns.some(isNamed(added))) tables.set(name, [...columns, { name: added, type }]);
  } else if (/DropColumn/.test(action.kind))
    tables.set(
      name,
      columns.filter((one) => !isNamed(action.name)(one)),
    );
  else if (/RenameColumn/.test(action.kind)) tables.set(name, change(action.name, { name: action.newName }));
  else if (/SetDataType/.test(action.kind)) tables.set(name, change(action.column, { type: action.updatedType }));
  else if (/RenameTo/.test(action.kind))
    tables.set(name.replace(/[^.]+$/, action.newPath.at(-1).split(".").at(-1)), columns);
}
