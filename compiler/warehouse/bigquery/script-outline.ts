import type { Diagnostic } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import { fullName, withDefaultProject } from "../../base/table-name.js";
import { partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { effectsOf, type ScriptEffects } from "../../googlesql/statements/script-effects.js";
import { parseScript } from "../../googlesql/syntax/index.js";
import type { TableMention } from "../../googlesql/syntax/table-mentions.js";
import type { CreateTable, CreateView, Identifier, Path, Statement } from "../../googlesql/syntax/tree/index.js";
import type { FullName } from "./resources.js";

/** A table, and what a name without a project means. */
export interface Subject {
  readonly table: FullName;
  readonly defaultProject: string;
}

/** A statement at the top of a script, and what it has to do with one table. */
export interface OutlinedStatement {
  readonly node: Statement;
  readonly effects: ScriptEffects;
  /** Of the one table. */
  readonly mentions: readonly TableMention[];
  /** It, or a statement within it, changes the table's rows or definition. */
  readonly writes: boolean;
}

export interface Outline {
  readonly sql: Sql;
  readonly statements: readonly OutlinedStatement[];
  /** One of them changes the table. */
  readonly writes: boolean;
  /** The statements that create the table, at any depth. */
  readonly creations: readonly (CreateTable | CreateView)[];
  readonly syntaxError?: Diagnostic;
}

export function isNameOf({ table, defaultProject }: Subject, path: Path): boolean {
  return fullName(withDefaultProject(tableNameOf(partsOf(path)), defaultProject)) === fullName(table);
}

export function outlineScript(sql: Sql, subject: Subject): Outline {
  const { tree, diagnostics } = parseScript(sql);
  const isOwn = ({ path }: { readonly path: Path }): boolean => isNameOf(subject, path);
  const creations: (CreateTable | CreateView)[] = [];
  const statements = tree.map((node) => {
    const effects = effectsOf([node]);
    for (const { statement } of effects.changes.filter(isOwn)) {
      if (statement.kind === "createTable" || statement.kind === "createView") creations.push(statement);
    }
    const mentions = effects.mentions.filter(isOwn);
    return { node, effects, mentions, writes: mentions.some(({ use }) => use === "change" || use === "define") };
  });
  return { sql, statements, writes: statements.some(({ writes }) => writes), creations, syntaxError: diagnostics[0] };
}

/** As BigQuery's table resource says it. */
export function typeCreatedBy(node: CreateTable | CreateView): string {
  if (node.kind === "createTable") return "TABLE";
  return node.materialized ? "MATERIALIZED_VIEW" : "VIEW";
}

/** One statement makes all of the script's change to the table, and only grants and tidying come after it. */
export function changesInOneStep({ statements }: Outline): boolean {
  const first = statements.findIndex(({ writes }) => writes);
  const [change, ...later] = statements.slice(first);
  if (first < 0 || !change) return true;
  const writes = change.mentions.filter(({ use }) => use !== "read");
  const repeats = change.effects.statements.some(({ kind }) => kind === "loop" || kind === "for");
  const isTidying = ({ node }: OutlinedStatement): boolean =>
    (node.kind === "drop" && node.name.parts.length === 1) || isGrant(node);
  return writes.length === 1 && !repeats && later.every(isTidying);
}

/** The script's variables, temporary tables and temporary functions, in upper case. */
export function namesThatEndWith({ statements }: Outline): Record<"variables" | "tables" | "functions", Set<string>> {
  const namesBy = (kind: Statement["kind"]): Set<string> => {
    const own = statements.map(({ node }) => node).filter((node) => node.kind === kind);
    return new Set(own.flatMap(temporaryNamesBy).map(({ name }) => name.toUpperCase()));
  };
  return { variables: namesBy("declare"), tables: namesBy("createTable"), functions: namesBy("createFunction") };
}

export function temporaryNamesBy(node: Statement): readonly Identifier[] {
  if (node.kind === "declare") return node.names;
  return (node.kind === "createTable" || node.kind === "createFunction") && node.temporary ? node.name.parts : [];
}

export function setsRowPolicies({ statements }: Outline): boolean {
  return statements.some(({ node }) => node.kind === "service" && node.construct === "CREATE ROW ACCESS POLICY");
}

export function readsTable({ mentions }: OutlinedStatement): boolean {
  return mentions.some(({ use }) => use === "read");
}

export function isGrant(node: Statement): boolean {
  return node.kind === "service" && (node.construct === "GRANT" || node.construct === "REVOKE");
}

const DML: readonly Statement["kind"][] = ["insert", "update", "delete", "merge", "truncate"];

export const isDml = ({ kind }: Statement): boolean => DML.includes(kind);
