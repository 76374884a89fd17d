import { getOrAdd } from "../../base/maps.js";
import { sqlFromText, type Sql } from "../../base/sql.js";
import { shortName, type TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import { isTemporary } from "../../googlesql/statements/names.js";
import { parseType } from "../../googlesql/syntax/index.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { isIncrement } from "../../lower/build-plan.js";
import { laterPlan } from "../../lower/index.js";
import { scriptOf } from "../../lower/script.js";
import { isHosted, type Action } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import { footprintOf } from "../order/footprint.js";
import { findRunOrder } from "../order/index.js";
import { firstScriptOf, withTree } from "../rendered.js";
import { inferExpression } from "./expressions.js";
import { Facts } from "./facts.js";
import { forbidNull } from "./function-values.js";
import { inferQuery, markUnique } from "./queries.js";
import type { Walk } from "./scope.js";
import { inferStatements } from "./statements.js";
import { Tables, type Source } from "./tables.js";
import { isColumn, isHidden, Terms, type Column, type Relation } from "./term.js";
import { TypeSolver } from "./type-variable.js";
import { typeOfNode } from "./written-types.js";

interface Script {
  readonly sql: Sql;
  readonly statements: readonly syntax.Statement[];
}

/**
 * The tables and functions that an action names, and those that it makes or changes, each as `dataset.name`. Unlike
 * `footprintOf`, the walk also sees into the functions that are called, and into EXECUTE IMMEDIATE of a known text.
 */
export interface NamesUsed {
  readonly named: Set<string>;
  readonly changed: Set<string>;
}

export interface WalkOptions {
  /** Versions of one project, which share their sources and nothing else. */
  readonly graphs: readonly Graph[];
  readonly now: Date;
  readonly described: (table: TableName) => readonly Field[] | undefined;
  /** Given in a second walk: it adds what the first one found. */
  readonly prepare?: (source: Source, types: TypeSolver) => void;
}

const parsedScripts = new WeakMap<Action, readonly Script[]>();

/** What an action runs: on its first run and, if that differs, on later ones. */
const scriptsOf = (action: Action): readonly Script[] => getOrAdd(parsedScripts, action, () => parseScripts(action));

function parseScripts(action: Action): Script[] {
  if (isHosted(action) || action.kind === "load" || action.kind === "source") return [];
  const plan = laterPlan(action);
  const later = isIncrement(plan) ? withTree(scriptOf([...plan.before, plan.write.query, ...plan.after])) : undefined;
  return [firstScriptOf(action), later].flatMap((one) => (one ? { sql: one.sql, statements: one.parsed.tree } : []));
}

/** Reads every action once, in the order of a run. */
export class ProjectWalk implements Walk {
  readonly facts = new Facts();
  readonly terms: Terms;
  readonly tables: Tables;
  readonly now: Date;
  aggregateCount = 0;
  readonly expression = inferExpression;
  readonly query = inferQuery;
  readonly namesUsed = new Map<Action, NamesUsed>();
  /** Tables of the project that are read before they can have been built. */
  readonly readEarly = new Set<Source>();

  /** The disabled actions, by `dataset.name`. Each is read only once something names its table. */
  private unread = new Map<string, Action>();
  /** The sources of the versions that were read before this one. */
  private inherited = new Set<Source>();
  /** That of the action which is being read. */
  private currentNames?: NamesUsed;

  constructor(private readonly options: WalkOptions) {
    const { described, prepare } = options;
    const types = new TypeSolver();
    this.now = options.now;
    this.terms = new Terms(types, prepare !== undefined);
    this.tables = new Tables(this.terms, {
      described,
      prepare: (source) => prepare?.(source, types),
      need: (name) => this.need(name),
      noteUse: (name) => this.currentNames?.named.add(name),
      noteChange: (name) => this.currentNames?.changed.add(shortName(name)),
    });
  }

  run(): this {
    for (const graph of this.options.graphs) {
      const disabled = graph.actions.filter((action) => action.disabled);
      this.unread = new Map(disabled.map((action) => [shortName(action.target), action]));
      this.inherited = new Set(this.tables.sources.values());
      this.tables.forgetDefinitions();
      for (const action of findRunOrder(graph).byEffects.actions) if (!action.disabled) this.visit(action);
      for (const action of graph.actions) this.finish(action);
    }
    return this;
  }

  private need(name: TableName): void {
    if (isTemporary(name)) return;
    this.currentNames?.named.add(shortName(name));
    const disabled = this.unread.get(shortName(name));
    this.unread.delete(shortName(name));
    if (disabled) this.visit(disabled);
  }

  private visit(action: Action): void {
    const { tables, currentNames: outer } = this;
    const { hasReadUnknown } = tables;
    this.currentNames = { named: new Set(), changed: new Set([shortName(action.target)]) };
    this.namesUsed.set(action, this.currentNames);
    tables.hasReadUnknown = false;
    const scope = {
      walk: this,
      namedQueries: new Map<string, Relation>(),
      isAssertion: action.kind === "assertion",
      depth: 0,
    };
    for (const { sql, statements } of scriptsOf(action))
      inferStatements(statements, { ...scope, sql, variables: new Map() });

    const made = tables.madeAs(action.target);
    const early = tables.sources.get(shortName(action.target));
    if (made) this.applyConfig(action, made);
    if (action.disabled || tables.hasReadUnknown) this.substitute([action.target, ...footprintOf(action).creates]);
    else if (made && early && !this.inherited.has(early) && action.kind !== "operations") this.readEarly.add(early);
    this.currentNames = outer;
    tables.hasReadUnknown = hasReadUnknown;
  }

  /** The tables that an action can't make here are sources to those who read them. */
  private substitute(tables: readonly TableName[]): void {
    for (const table of tables.filter((one) => !isTemporary(one))) {
      const made = this.tables.madeAs(table);
      if (made) this.tables.substitute(table, this.columnsOf(made));
    }
  }

  private finish(action: Action): void {
    const source = this.tables.sources.get(shortName(action.target));
    if (!source) return;
    const made = this.readEarly.has(source) && this.tables.madeAs(action.target);
    if (!made) return this.applyConfig(action, source.relation);
    const columns = this.columnsOf(made);
    for (const { name, term } of columns) {
      term.type.flowInto(source.type.field(name));
      source.type.field(name).flowInto(term.type);
    }
    source.type.arrange(columns.map(({ name }) => name));
  }

  /** A column that the config names is there, even if no SQL does, and is as the config says. */
  private applyConfig(action: Action, { items }: Relation): void {
    const named = (name: string): Column => ({ name, term: this.terms.column(items, name) ?? this.terms.unknown() });
    action.columns.flatMap(({ path }) => path.slice(0, 1)).forEach(named);
    if (action.kind === "incremental") markUnique(action.uniqueKey.filter((key) => /^\w+$/.test(key)).map(named));
    for (const { name, type, required } of ("fields" in action && action.fields) || []) {
      const { term } = named(name);
      const declared = typeOfNode(parseType(sqlFromText(type)).tree, this.terms.types);
      term.type.meet(declared);
      term.type.restrict(declared.kinds);
      if (required) forbidNull(term, this);
    }
  }

  /** As far as they are known by now. */
  private columnsOf({ items }: Relation): Column[] {
    return items.flatMap((item): Column[] => {
      if (isColumn(item)) return isHidden(item) ? [] : [item];
      const names = item.of.type.fields
        .map(({ name }) => name)
        .filter((name) => !item.except.includes(name.toLowerCase()));
      return names.map((name) => ({ name, term: this.terms.field(item.of, name) }));
    });
  }
}
