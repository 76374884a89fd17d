import type { Diagnostic } from "../../base/diagnostic.js";
import { placeInSql, type Sql } from "../../base/sql.js";
import { fullName, type TableName } from "../../base/table-name.js";
import { STRING, structOf, UNKNOWN, type SqlType } from "../../base/types.js";
import { UNSUPPORTED, type Catalog, type Listener } from "../analysis/index.js";
import { fold } from "../analysis/names.js";
import type * as syntax from "../syntax/tree/index.js";
import { branchChoice, conditionOf } from "./control-flow.js";
import { ImaginedCatalog, type ImaginedFunction, type ImaginedTable } from "./imagined-catalog.js";
import { isTemporary } from "./names.js";
import { ScriptCatalog, type NameDefaults } from "./script-catalog.js";
import {
  analyseQueryStatement,
  analyseStatement,
  analyseValue,
  type Analysed,
  type Setting,
  type SimpleStatement,
  type WantedValue,
} from "./statement.js";
import { readScript } from "./structure.js";
import type { Variable } from "./variables.js";

export interface Step extends Analysed {
  readonly node: SimpleStatement;
}

export interface ScriptAnalysis {
  readonly diagnostics: readonly Diagnostic[];
  /** Each statement that does something, in the order of the text, whichever branch it is in. */
  readonly steps: readonly Step[];
  /** The lasting tables and views that are read, also through views and functions. */
  readonly reads: readonly TableName[];
  /** The lasting tables and functions that the script defines, as it leaves them. */
  readonly tables: readonly ImaginedTable[];
  readonly functions: readonly ImaginedFunction[];
  /** What names mean at its end: variables and temporary objects too. */
  readonly catalog: Catalog;
}

function lasting(tables: readonly TableName[]): TableName[] {
  return [...new Map(tables.filter((table) => !isTemporary(table)).map((table) => [fullName(table), table])).values()];
}

/** Goes through every statement once, as if each ran. */
class Walk {
  readonly steps: Step[] = [];
  readonly findings: Pick<Analysed, "diagnostics" | "reads">[] = [];
  readonly variables = new Map<string, Variable>();
  private defaults: NameDefaults = {};

  constructor(
    private readonly sql: Sql,
    readonly objects: ImaginedCatalog,
    private readonly listener?: Listener,
  ) {}

  get setting(): Setting {
    const { sql, listener } = this;
    return { sql, listener, catalog: new ScriptCatalog(this.objects, this.variables, this.defaults) };
  }

  list(statements: readonly syntax.Statement[], isCertain: boolean): void {
    for (const node of statements) this.statement(node, isCertain);
  }

  private scoped(statements: readonly syntax.Statement[], isCertain: boolean, own: readonly Variable[] = []): void {
    const before = new Set(this.variables.keys());
    for (const variable of own) this.variables.set(variable.name, variable);
    this.list(statements, isCertain);
    for (const name of this.variables.keys()) if (!before.has(name)) this.variables.delete(name);
  }

  private statement(node: syntax.Statement, isCertain: boolean): void {
    switch (node.kind) {
      case "block":
        this.scoped(node.body, isCertain && !node.handler);
        return this.scoped(node.handler ?? [], false);
      case "conditional":
        if (node.operand) this.value(branchChoice(node, node.operand));
        for (const { when, body } of node.branches) {
          if (!node.operand) this.value(conditionOf(when));
          this.scoped(body, false);
        }
        return this.scoped(node.else, false);
      case "loop":
        if (node.while) this.value(conditionOf(node.while));
        this.scoped(node.body, false);
        return node.until && this.value(conditionOf(node.until));
      case "for":
        return this.scoped(node.body, false, [{ name: fold(node.variable.name), type: this.rowType(node.query) }]);
      case "assert":
        return this.value(conditionOf(node.condition));
      case "raise":
        return node.message && this.value({ node: node.message, type: STRING, subject: "The message" });
      case "execute":
        this.value({ node: node.sql, type: STRING, subject: "The SQL" });
        return this.unseen("The SQL of EXECUTE IMMEDIATE", node, node.using);
      case "call":
        return this.unseen("What the procedure does", node, node.args);
      case "break":
      case "continue":
      case "return":
      case "transaction":
      case "invalid":
        return;
      default:
        return this.simple(node, isCertain);
    }
  }

  private simple(node: SimpleStatement, isCertain: boolean): void {
    const step = { ...analyseStatement(node, this.setting), node };
    const { effect } = step;
    this.steps.push(step);
    this.findings.push(step);
    this.objects.apply(effect, isCertain);
    if (node.kind === "set") this.setDefaults(node);
    if (node.kind === "declare" && effect.kind === "assign") {
      for (const variable of effect.variables) this.variables.set(variable.name, variable);
    }
    if (node.kind === "createProcedure" && effect.kind === "createObject" && effect.object === "procedure") {
      this.procedure(node, effect.definition.parameters);
    }
  }

  private setDefaults({ names, value }: syntax.SetVariables): void {
    const key = { "@@dataset_id": "dataset", "@@dataset_project_id": "project" }[fold(names[0]?.name ?? "")];
    if (typeof key !== "string") return;
    if (value.kind === "literal" && value.type === "STRING") this.defaults = { ...this.defaults, [key]: value.value };
    else this.objects.hasUnseenChanges = true;
  }

  /** Nothing says which tables there will be when it is called, and creating it runs nothing. */
  private procedure({ body }: syntax.CreateProcedure, parameters: readonly Variable[]): void {
    const walk = new Walk(this.sql, new ImaginedCatalog(this.objects), this.listener);
    walk.objects.hasUnseenChanges = true;
    const own = parameters.map(({ name, type }) => ({ name: fold(name), type }));
    walk.scoped(body.kind === "block" ? [body] : [], true, own);
    this.findings.push({ diagnostics: walk.findings.flatMap(({ diagnostics }) => diagnostics), reads: [] });
  }

  private value(wanted: WantedValue): void {
    this.findings.push(analyseValue(wanted, this.setting));
  }

  private rowType(query: syntax.Query): SqlType {
    const analysed = analyseQueryStatement(query, this.setting);
    this.findings.push(analysed);
    return analysed.effect.undescribed ? UNKNOWN : structOf(analysed.effect.columns);
  }

  private unseen(subject: string, node: syntax.Node, args: readonly { readonly value: syntax.Expression }[]): void {
    for (const { value } of args) this.value({ node: value });
    this.objects.hasUnseenChanges = true;
    const message = `${subject} is known only when it runs, so it was not checked.`;
    const note: Diagnostic = { code: UNSUPPORTED, severity: "note", message, place: placeInSql(this.sql, node.range) };
    this.findings.push({ diagnostics: [note], reads: [] });
  }
}

/** Analyses a whole script with no warehouse, following the tables, functions and variables that it makes. */
export function analyseScript(
  sql: Sql,
  catalog: Catalog,
  listener?: Listener,
  { tree, diagnostics } = readScript(sql),
): ScriptAnalysis {
  const walk = new Walk(sql, new ImaginedCatalog(catalog), listener);
  walk.list(tree, true);
  const { steps, findings, objects } = walk;
  // What analysis says of a half-read statement is only an echo of the syntax error.
  const isUnread = diagnostics.some(({ code }) => code !== "invalid-script");
  return {
    diagnostics: isUnread ? diagnostics : [...diagnostics, ...findings.flatMap((found) => found.diagnostics)],
    steps,
    reads: lasting(findings.flatMap(({ reads }) => reads)),
    tables: [...objects.tables.values()].filter(({ table }) => !isTemporary(table)),
    functions: [...objects.functions.values()].filter(({ name }) => !isTemporary(name)),
    catalog: walk.setting.catalog,
  };
}
