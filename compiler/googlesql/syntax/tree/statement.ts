import type { Aliased, Argument, Expression, Invalid, Option } from "./expression.js";
import type { FieldNode, Identifier, Node, Path, TypeNode } from "./name.js";
import type { FromItem, Query } from "./query.js";

interface Change extends Node {
  readonly target: Path;
  readonly alias?: Identifier;
}

export interface ValuesRow extends Node {
  readonly values: readonly Expression[];
}

export interface Insert extends Change {
  readonly kind: "insert";
  readonly columns?: readonly Identifier[];
  readonly source: Query | { readonly kind: "values"; readonly rows: readonly ValuesRow[] };
}

/** `a = 1`, `t.a = 1`, or `t.address.city = 'x'`. */
export interface UpdateItem extends Node {
  readonly path: readonly Identifier[];
  readonly value: Expression;
}

export interface Update extends Change {
  readonly kind: "update";
  readonly items: readonly UpdateItem[];
  readonly from?: FromItem;
  readonly where: Expression;
}

export interface Delete extends Change {
  readonly kind: "delete";
  readonly where: Expression;
}

/** An insert with no `row` is INSERT ROW. */
export type MergeAction =
  | { readonly kind: "update"; readonly items: readonly UpdateItem[] }
  | { readonly kind: "delete" }
  | { readonly kind: "insert"; readonly columns?: readonly Identifier[]; readonly row?: ValuesRow };

export interface MergeClause extends Node {
  readonly when: "matched" | "notMatchedByTarget" | "notMatchedBySource";
  readonly condition?: Expression;
  readonly action: MergeAction;
}

export interface Merge extends Change {
  readonly kind: "merge";
  readonly source: FromItem;
  readonly on: Expression;
  readonly clauses: readonly MergeClause[];
}

export interface Truncate extends Change {
  readonly kind: "truncate";
}

export interface Creation extends Node {
  readonly name: Path;
  /** What to do if the name is taken: nothing said, OR REPLACE, or IF NOT EXISTS. */
  readonly ifExists: "fail" | "replace" | "keep";
  readonly temporary: boolean;
  readonly options: readonly Option[];
}

export interface ColumnDefinition extends FieldNode {
  readonly name: Identifier;
}

export interface Layout {
  readonly partitionBy?: Expression;
  readonly clusterBy: readonly Expression[];
}

/** A primary key, or with `references` a foreign one. */
export interface KeyDefinition {
  readonly name?: string;
  readonly columns: readonly string[];
  readonly references?: { readonly table: readonly string[]; readonly columns: readonly string[] };
}

export interface CreateTable extends Creation, Layout {
  readonly kind: "createTable";
  readonly columns?: readonly ColumnDefinition[];
  /** Also those that are written after a column's type. */
  readonly keys?: readonly KeyDefinition[];
  readonly model?: { readonly mode: "LIKE" | "COPY" | "CLONE"; readonly path: Path; readonly systemTime?: Expression };
  readonly collation?: string;
  readonly query?: Query;
}

export interface CreateView extends Creation, Layout {
  readonly kind: "createView";
  readonly materialized: boolean;
  readonly columns?: readonly { readonly name: Identifier; readonly options: readonly Option[] }[];
  readonly query: Query;
}

export interface CreateSchema extends Creation {
  readonly kind: "createSchema";
  readonly collation?: string;
}

export interface RoutineParameter extends Node {
  readonly name: Identifier;
  /** Absent for ANY TYPE. For a table, its row as a struct. */
  readonly type?: TypeNode;
  readonly mode?: "IN" | "OUT" | "INOUT";
  readonly isTable: boolean;
  readonly notAggregate: boolean;
}

/** `external` is any body that runs elsewhere: a remote function, Python, Spark. */
export type FunctionBody =
  | { readonly kind: "expression"; readonly value: Expression }
  | { readonly kind: "table"; readonly query: Query }
  | { readonly kind: "javascript"; readonly code: string }
  | { readonly kind: "external"; readonly language: string };

export interface CreateFunction extends Creation {
  readonly kind: "createFunction";
  readonly aggregate: boolean;
  readonly parameters: readonly RoutineParameter[];
  /** For a table function, its row as a struct. */
  readonly returns?: TypeNode;
  readonly body: FunctionBody;
}

export interface CreateProcedure extends Creation {
  readonly kind: "createProcedure";
  readonly parameters: readonly RoutineParameter[];
  readonly body: Block | { readonly kind: "external"; readonly language: string };
}

export type ObjectKind =
  "TABLE" | "VIEW" | "MATERIALIZED VIEW" | "SCHEMA" | "FUNCTION" | "TABLE FUNCTION" | "PROCEDURE";

export type ColumnChange =
  | { readonly kind: "setOptions"; readonly options: readonly Option[] }
  | { readonly kind: "setType"; readonly type: TypeNode }
  | { readonly kind: "setDefault"; readonly value?: Expression }
  | { readonly kind: "dropNotNull" }
  | { readonly kind: "rename"; readonly to: Identifier }
  | { readonly kind: "drop" };

/** `other` is what changes no rows and no columns, such as a key or a replica. */
export type AlterAction = Node &
  (
    | { readonly kind: "setOptions"; readonly options: readonly Option[] }
    | { readonly kind: "setCollation"; readonly collation: string }
    | { readonly kind: "rename"; readonly to: Path }
    | { readonly kind: "addColumn"; readonly column: ColumnDefinition; readonly ifNotExists: boolean }
    | { readonly kind: "column"; readonly name: Identifier; readonly ifExists: boolean; readonly change: ColumnChange }
    | {
        readonly kind: "other";
        readonly construct: string;
        readonly addsKey?: KeyDefinition;
        /** With no name, it is the primary key. */
        readonly dropsKey?: Pick<KeyDefinition, "name">;
      }
  );

export interface Alter extends Node {
  readonly kind: "alter";
  readonly object: ObjectKind;
  readonly name: Path;
  readonly ifExists: boolean;
  readonly actions: readonly AlterAction[];
}

export interface Drop extends Node {
  readonly kind: "drop";
  readonly object: ObjectKind;
  readonly name: Path;
  readonly ifExists: boolean;
  readonly cascade: boolean;
}

/** A statement about BigQuery the service: access, indexes, models, capacity, files in the cloud. */
export interface ServiceStatement extends Node {
  readonly kind: "service";
  /** Its leading words: `GRANT`, `CREATE MODEL`, `EXPORT DATA`. */
  readonly construct: string;
  /** The table or other object that it is about. */
  readonly target?: Path;
  readonly query?: Query;
  /** It says IF EXISTS or IF NOT EXISTS. */
  readonly isConditional?: boolean;
  /** The table of which a snapshot is taken. */
  readonly clones?: { readonly path: Path; readonly systemTime?: Expression };
  /** Those that an external table lists. */
  readonly columns?: readonly ColumnDefinition[];
  /** An external table has further columns, which its files' paths give. */
  readonly hasMoreColumns?: boolean;
  /** Kept only for a snapshot and an export. */
  readonly options?: readonly Option[];
}

export interface Declare extends Node {
  readonly kind: "declare";
  readonly names: readonly Identifier[];
  readonly type?: TypeNode;
  readonly value?: Expression;
}

/** A system variable's name keeps its `@@`. */
export interface SetVariables extends Node {
  readonly kind: "set";
  readonly names: readonly Identifier[];
  /** `SET (a, b) = ...`, which takes a struct apart. */
  readonly tuple: boolean;
  readonly value: Expression;
}

/** IF, and CASE with or without an operand. */
export interface Conditional extends Node {
  readonly kind: "conditional";
  readonly operand?: Expression;
  readonly branches: readonly { readonly when: Expression; readonly body: readonly Statement[] }[];
  readonly else: readonly Statement[];
}

interface Labelled extends Node {
  readonly label?: Identifier;
  readonly body: readonly Statement[];
}

export interface Block extends Labelled {
  readonly kind: "block";
  /** The statements after EXCEPTION WHEN ERROR THEN. */
  readonly handler?: readonly Statement[];
}

/** LOOP, WHILE and REPEAT. */
export interface Loop extends Labelled {
  readonly kind: "loop";
  readonly while?: Expression;
  readonly until?: Expression;
}

export interface ForEach extends Labelled {
  readonly kind: "for";
  readonly variable: Identifier;
  readonly query: Query;
}

/** LEAVE is read as `break`, and ITERATE as `continue`. */
export interface Jump extends Node {
  readonly kind: "break" | "continue" | "return";
  readonly label?: Identifier;
}

export interface Raise extends Node {
  readonly kind: "raise";
  readonly message?: Expression;
}

export interface Assert extends Node {
  readonly kind: "assert";
  readonly condition: Expression;
  readonly description?: string;
}

export interface Transaction extends Node {
  readonly kind: "transaction";
  readonly step: "begin" | "commit" | "rollback";
}

export interface ExecuteImmediate extends Node {
  readonly kind: "execute";
  readonly sql: Expression;
  readonly into: readonly Identifier[];
  readonly using: readonly Aliased[];
}

export interface CallProcedure extends Node {
  readonly kind: "call";
  readonly name: Path;
  readonly args: readonly Argument[];
}

export type DataChange = Insert | Update | Delete | Merge | Truncate;

export type Definition = CreateTable | CreateView | CreateSchema | CreateFunction | CreateProcedure | Alter | Drop;

export type Procedural =
  | Declare
  | SetVariables
  | Conditional
  | Block
  | Loop
  | ForEach
  | Jump
  | Raise
  | Assert
  | Transaction
  | ExecuteImmediate
  | CallProcedure;

/** A statement's range leaves out its semicolon. */
export type Statement = Query | DataChange | Definition | ServiceStatement | Procedural | Invalid;
