import { fold } from "../../googlesql/analysis/names.js";
import { FUNCTIONS } from "../../googlesql/functions/index.js";
import { partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { nodesIn } from "../../googlesql/syntax/table-mentions.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { forbidNull, withValues } from "./function-values.js";
import { ANY_KIND, kindsOf } from "./kinds.js";
import type { Scope } from "./scope.js";
import { applySignatures, takesKeyword, type Argument } from "./signatures.js";
import type { Routine } from "./tables.js";
import type { Relation, Term } from "./term.js";
import { typeOfNode } from "./written-types.js";

/** A function's body is read anew for each call, so nested calls multiply. */
const DEEPEST_BODY = 3;

const PARTITIONABLE = ANY_KIND & ~kindsOf("FLOAT64", "JSON", "GEOGRAPHY");

export function callBuiltIn(name: string, args: readonly Argument[], { walk }: Scope): Term {
  const definition = FUNCTIONS.get(name);
  const result = definition ? applySignatures(name, definition, args, walk.terms) : walk.terms.unknown();
  return withValues(result, name, args, walk);
}

/** `MONTH`, or the `WEEK` of `WEEK(MONDAY)`. */
export function keywordOf(node: syntax.Expression): string | undefined {
  const parts = node.kind === "name" ? node.parts : node.kind === "call" ? node.name.parts : [];
  return parts[0]?.name.toUpperCase();
}

export function inferCall(node: syntax.Call, scope: Scope): Term {
  const { walk } = scope;
  const path = partsOf(node.name);
  const name = path.join(".").toUpperCase();
  const definition = FUNCTIONS.get(name);
  const args = node.args.map(({ name, value }, position): Argument => {
    if (definition && takesKeyword(definition, position))
      return { term: walk.terms.unknown(), keyword: keywordOf(value) };
    return {
      name: name?.name,
      term: walk.expression(value, scope),
      keyword: value.kind === "interval" ? value.part : undefined,
    };
  });
  const clauses = [
    node.where,
    node.having?.value,
    ...(node.groupBy?.keys ?? []),
    ...node.orderBy.map(({ value }) => value),
  ];
  for (const clause of clauses) if (clause) walk.expression(clause, scope);
  if (node.over) inferWindow(node.over, scope);
  else if (definition?.kind === "aggregate") walk.aggregateCount++;
  if (name === "ARRAY_AGG" && node.nulls !== "ignore" && args[0]) forbidNull(args[0].term, walk);

  if (node.star) return walk.terms.of("INT64", { isCount: true });
  // Like NULL, a failure fits any type.
  if (name === "ERROR") return walk.terms.unknown();
  const routine = walk.tables.routine(path);
  if (routine) noteIfExternal(routine, scope);
  if (routine)
    return callRoutine(
      routine,
      args.map(({ term }) => term),
      scope,
    );
  if (definition || path.length === 1) return callBuiltIn(name, args, scope);
  return walk.tables.outsideFunction(path, args.length);
}

function noteIfExternal({ node }: Routine, { walk }: Scope): void {
  const option = node.options.find(({ name }) => fold(name.name) === "library");
  const libraries = nodesIn(option ?? []).flatMap((one) => (one.kind === "literal" ? String(one.value) : []));
  const isExternal = node.body.kind === "external" || (node.body.kind === "javascript" && (option || node.aggregate));
  if (isExternal) walk.tables.noteExternalCall({ name: tableNameOf(partsOf(node.name)), libraries });
}

export function inferWindow({ partitionBy, orderBy, frame }: syntax.WindowSpecification, scope: Scope): void {
  for (const key of partitionBy) scope.walk.expression(key, scope).type.restrict(PARTITIONABLE);
  const hasOffset = [frame?.start, frame?.end].some((bound) => bound && "offset" in bound);
  for (const { value } of orderBy) {
    const { type } = scope.walk.expression(value, scope);
    if (frame?.unit === "range" && hasOffset) type.restrict(kindsOf("INT64"));
  }
}

/** The scope of a routine's body, in which each parameter stands for its argument. */
function bodyScope({ node, sql }: Routine, args: readonly Term[], scope: Scope): Scope {
  const { walk, isAssertion, depth } = scope;
  const variables = new Map<string, Term>();
  node.parameters.forEach(({ name, type }, position) => {
    const given = args[position] ?? walk.terms.unknown();
    const declared = type && typeOfNode(type, walk.terms.types);
    if (declared) given.type.flowInto(declared);
    variables.set(fold(name.name), { ...given, type: declared ?? given.type });
  });
  return { walk, sql, variables, namedQueries: new Map(), isAssertion, depth: depth + 1 };
}

export function callRoutine(routine: Routine, args: readonly Term[], scope: Scope): Term {
  const { walk } = scope;
  const { body, returns } = routine.node;
  const inner = bodyScope(routine, args, scope);
  const isRead = body.kind === "expression" && scope.depth < DEEPEST_BODY;
  const value = isRead ? walk.expression(body.value, inner) : walk.terms.unknown();
  if (!returns) return { ...value, isLiteral: false };
  const type = typeOfNode(returns, walk.terms.types);
  value.type.flowInto(type);
  return { ...value, type, isLiteral: false };
}

export function callTableRoutine(routine: Routine, args: readonly Term[], scope: Scope): Relation | undefined {
  const { body } = routine.node;
  if (body.kind !== "table" || scope.depth >= DEEPEST_BODY) return undefined;
  return scope.walk.query(body.query, bodyScope(routine, args, scope));
}
