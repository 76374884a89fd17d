import type { Diagnostic } from "../../base/diagnostic.js";
import type { Range } from "../../base/source.js";
import { placeInSql, type Sql } from "../../base/sql.js";
import type { TableName } from "../../base/table-name.js";
import type { Field, SqlType } from "../../base/types.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Column, Expression } from "../typed/expression.js";
import type { NamedQuery, Relation } from "../typed/relation.js";
import type { Catalog } from "./catalog.js";
import { Fingerprints } from "./fingerprints.js";
import type { Entry, Output, RangeVariable, Table, Undescribed } from "./names.js";
import type { Scope } from "./scope.js";

/** The code of a refusal: SQL that may well be valid, but that we can't run. */
export const UNSUPPORTED = "unsupported";

/** The code of a note that a table's columns are not known. */
export const UNDESCRIBED_TABLE = "undescribed-table";

/** The diagnostics that keep a statement from running: all but the warnings. */
export function obstaclesIn(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.filter(({ severity }) => severity !== "warning");
}

/** After this many, further problems in one statement help nobody. */
const MOST_DIAGNOSTICS = 100;

/** What a name turned out to mean. */
export type Meaning =
  | { readonly kind: "value"; readonly value: Expression; readonly definition?: Range }
  | { readonly kind: "rangeVariable"; readonly variable: RangeVariable }
  | { readonly kind: "namedQuery"; readonly columns: readonly Column[]; readonly definition: Range }
  | { readonly kind: "table"; readonly table: TableName }
  | { readonly kind: "function"; readonly name: string };

/** For an editor. It hears only of the statement's own text, not of the views and functions that it uses. */
export interface Listener {
  expression?(node: syntax.Expression, scope: Scope): void;
  name?(range: Range, meaning: Meaning): void;
  /** A `*`, and the columns that it stands for before any EXCEPT, if they are all known. */
  star?(node: syntax.StarItem, entries: readonly Entry[], scope: Scope): void;
  /** An item of a select list that AS gives a name. */
  alias?(name: syntax.Identifier, value: Expression): void;
  /** A name that is taken for a column of a table that nobody described. */
  assumed?(name: syntax.Identifier, undescribed: Undescribed): void;
  /** A name that must be one of these columns of the table that INSERT, SET or ALTER changes. */
  targetColumn?(name: syntax.Identifier, columns: readonly Field[]): void;
  /** Heard after all that the query holds. */
  query?(node: syntax.Query, output: Output): void;
}

/** The parts of the analyser that call each other, handed in so that its files need not import each other. */
export interface Rules {
  expression(node: syntax.Expression, scope: Scope): Expression;
  query(node: syntax.Query, scope: Scope): Output;
  from(node: syntax.FromItem, scope: Scope): Table;
}

/** A query that is analysed once and read by name. */
export interface Readable extends Omit<Output, "relation" | "written"> {
  readonly id: number;
  readonly columns: readonly Column[];
}

/** What is known and found while one statement is analysed. */
export class Analysis {
  readonly diagnostics: Diagnostic[] = [];
  readonly fingerprints = new Fingerprints();
  /** The views that the statement reads, each after those that it reads itself. */
  readonly views: NamedQuery[] = [];
  /** By full name. A view has no value while it is being expanded. */
  readonly expandedViews = new Map<string, Readable | undefined>();
  /** Set while a stored view's query is being analysed. */
  isInView = false;
  /** The entries of WITH clauses so far, by id. */
  readonly namedQueries = new Map<number, Relation>();
  /** The columns that stand for a function's arguments or a WITH expression's variables, and not for a row's values. */
  readonly parameters = new Set<Column>();
  /** The conditions of FULL JOINs that have no equality between their sides. */
  readonly unkeyedJoins = new Set<Expression>();
  /** The one WITH clause that may be RECURSIVE, if the statement has it. */
  outermostWith?: syntax.WithClause;
  /** The stored tables and views that the statement reads, by full name. */
  readonly tables = new Map<string, TableName>();
  /** How many calls are random, and how many are of functions that we don't know. */
  readonly calls = { random: 0, unknown: 0, expanded: 0 };
  /** The views and functions whose text is being analysed, outermost first. */
  readonly expanding: string[] = [];
  /** Some string so far has a collation. */
  hasCollation = false;

  private readonly reported = new Set<string>();
  private lastId = 0;

  constructor(
    readonly sql: Sql,
    readonly catalog: Catalog,
    readonly rules: Rules,
    private readonly ownListener?: Listener,
  ) {}

  get listener(): Listener | undefined {
    return this.expanding.length === 0 ? this.ownListener : undefined;
  }

  get isFull(): boolean {
    return this.diagnostics.length >= MOST_DIAGNOSTICS;
  }

  newId(): number {
    return ++this.lastId;
  }

  column(name: string, type: SqlType): Column {
    return { id: this.newId(), name, type };
  }

  parameter(name: string, type: SqlType): Column {
    const column = this.column(name, type);
    this.parameters.add(column);
    return column;
  }

  report(problem: Omit<Diagnostic, "place">, range: Range): void {
    const within = this.expanding.at(-1);
    const message = within ? `In ${within}: ${problem.message}` : problem.message;
    const key = `${range.start} ${message}`;
    // Warnings must leave room for the errors, or a statement that has one could run.
    if (problem.severity === "warning" && this.diagnostics.length >= MOST_DIAGNOSTICS / 2) return;
    if (this.isFull || this.reported.has(key)) return;
    this.reported.add(key);
    this.diagnostics.push({ ...problem, message, place: placeInSql(this.sql, range) });
  }
}
