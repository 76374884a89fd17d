// Follows a rename through one script. It knows no rules of scope, and asks the analyser instead: the script is analysed
// as it was, and again with the rename's first edits and the renamed tables. The first name that no longer means what it
// meant is renamed too, and so on until every name means the same again. A name that renaming does not restore is a
// conflict. So joins, stars, structs, pipes and temporary tables need no code here.

import { isError, type Diagnostic } from "../../base/diagnostic.js";
import { encloses, hasOffset, type Range } from "../../base/source.js";
import { placeInSql, type Edit, type Sql } from "../../base/sql.js";
import { quoteName } from "../../base/table-name.js";
import type { Catalog } from "../../googlesql/analysis/index.js";
import { fold } from "../../googlesql/analysis/names.js";
import type { ScriptAnalysis } from "../../googlesql/statements/script.js";
import { nameOfToken, parseScript, spellName, tokenize, type Token } from "../../googlesql/syntax/index.js";
import { withClausesOf } from "../../googlesql/syntax/nodes.js";
import { nodesIn } from "../../googlesql/syntax/table-mentions.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { refusal, wordPattern, type Names } from "./edits.js";
import { observe, type Binding, type Observation } from "./observe.js";

/** A change to a token that has the old name. `dropAlias` is for `b AS a` when the new name is `b`. */
export interface NameEdit extends Edit {
  readonly kind: "rename" | "addAlias" | "dropAlias";
  readonly token: Token;
}

export interface Followed {
  readonly edits: readonly NameEdit[];
  /** The tables that the script makes, after the edits. */
  readonly tables: ScriptAnalysis["tables"];
  readonly conflict?: Diagnostic;
}

/** GRANT and its kind, constraints in ALTER, and MATCH_RECOGNIZE. */
const NOT_ANALYSED = new Set(["service", "other", "matchRecognize"]);

export class ScriptRename {
  private readonly before: Observation;
  private readonly nodes: ReturnType<typeof nodesIn>;
  private readonly tokens: readonly Token[];
  /** The tokens that have the old name or the new, by offset. */
  private readonly named = new Map<number, Token>();

  constructor(
    readonly sql: Sql,
    private readonly names: Names,
    private readonly catalogs: { readonly before: Catalog; readonly after: Catalog },
  ) {
    this.tokens = tokenize(sql.text);
    for (const token of this.tokens) {
      if ([names.from, names.to].map(fold).includes(fold(nameOfToken(token) ?? ""))) this.named.set(token.start, token);
    }
    this.nodes = nodesIn(parseScript(sql).tree);
    this.before = observe(sql, [], catalogs.before);
  }

  get tablesBefore(): ScriptAnalysis["tables"] {
    return this.before.analysis.tables;
  }

  /** The edits that must go with `first`, and with the renamed tables. */
  follow(first: readonly NameEdit[]): Followed {
    const edits = [...first];
    for (;;) {
      const after = observe(this.sql, edits, this.catalogs.after);
      const { tables } = after.analysis;
      const changed = this.firstChangedName(after);
      if (!changed)
        return {
          edits,
          tables,
          conflict: this.changedValue(edits, after) ?? this.changedUnion(after) ?? this.newError(after),
        };
      const isAssumed = this.before.bindings.get(changed.start)?.some((binding) => binding.isAssumed);
      if (isAssumed || !this.oldTokenAt(changed) || edits.some(({ token }) => token === changed)) {
        return { edits, tables, conflict: this.conflictAt(changed, isAssumed) };
      }
      edits.push(this.renamed(changed));
    }
  }

  /** The edits that rename each WITH query that has the old name. */
  namedQueries(): NameEdit[] {
    return withClausesOf(this.nodes).flatMap(({ queries }) => queries.flatMap(({ name }) => this.renameAt(name.range)));
  }

  /** Each way to give a column of some query in the script the new name. Those that add no alias come first. */
  waysToName(): NameEdit[][] {
    const ways = new Map<Token, NameEdit[]>();
    const add = (edits: NameEdit[]): unknown => edits[0] && ways.set(edits[0].token, edits);
    for (const node of this.nodes as { kind: string }[]) {
      if (node.kind === "expression" && "value" in node) add(this.editOfItem(node as syntax.ExpressionItem));
      if (node.kind === "rename" && "renames" in node) {
        for (const { to } of (node as syntax.PipeOperator & { kind: "rename" }).renames) add(this.renameAt(to.range));
      }
    }
    // The other queries of a union may repeat the first one's alias, and must if they are matched by name.
    for (const node of this.nodes as { kind: string }[]) {
      if (!isSetOperation(node)) continue;
      const { inputs, operator } = node;
      const [first = [], ...others] = inputs.map((input) => itemsOf(input).flatMap((item) => this.editOfItem(item)));
      if (first.length > 0)
        add([...first, ...others.flat().filter(({ kind }) => operator.byName ?? kind !== "addAlias")]);
    }
    const rank = ([edit]: NameEdit[]): number =>
      (edit?.kind === "addAlias" ? 0 : this.sql.text.length) + (edit?.token.start ?? 0);
    return [...ways.values()].sort((a, b) => rank(b) - rank(a));
  }

  /** A part of the script through which a column could pass without the analyser seeing it. */
  blindSpot(): Diagnostic | undefined {
    const unreadable = this.before.analysis.diagnostics.find(
      ({ code }) => code === "sql-syntax" || code === "sql-too-deep",
    );
    if (unreadable) return refusal("This SQL reads the column's table, but has a syntax error.", unreadable.place);
    const word = wordPattern(this.names.from);
    const isInString = this.tokens.some(({ kind, text }) => kind === "string" && text.search(word) >= 0);
    for (const node of this.nodes as (syntax.Node & { kind: string })[]) {
      const holds = (test: (token: Token) => unknown): boolean =>
        this.tokens.some((token) => hasOffset(node.range, token.start) && test(token));
      const isBlind =
        (node.kind === "execute" && isInString) ||
        (NOT_ANALYSED.has(node.kind) && holds((token) => this.oldTokenAt(token))) ||
        (node.kind === "tableFunction" && holds(({ key }) => key === "TABLE" || key === "SELECT"));
      if (isBlind) return this.refuse(`sqlxc cannot tell what this does with ${this.names.from}.`, node.range);
    }
    return undefined;
  }

  private oldTokenAt({ start }: Range): Token | undefined {
    const token = this.named.get(start);
    return token && fold(nameOfToken(token) ?? "") === fold(this.names.from) ? token : undefined;
  }

  private renameAt(range: Range): NameEdit[] {
    const token = this.oldTokenAt(range);
    return token ? [this.renamed(token)] : [];
  }

  private renamed(token: Token): NameEdit {
    const { to } = this.names;
    return { kind: "rename", token, range: token, text: token.kind === "quoted" ? quoteName(to) : spellName(to) };
  }

  private editOfItem(item: syntax.SelectItem): NameEdit[] {
    if (item.kind === "star") return [];
    const { value, alias } = item;
    const own = value.kind === "name" ? value.parts.at(-1) : value.kind === "field" ? value.field : undefined;
    const name = alias ?? own;
    const token = name && this.oldTokenAt(name.range);
    if (!token) return [];
    if (!alias) {
      // Brackets around the column may end the item, and the alias would have to follow those.
      const text = `${token.text} AS ${spellName(this.names.to)}`;
      return token.end === item.range.end ? [{ kind: "addAlias", token, range: token, text }] : [];
    }
    const between = this.sql.text.slice(own?.range.end, token.start);
    const isNeedless = own?.name === this.names.to && /^\s+(AS\s+)?$/i.test(between);
    return [
      isNeedless
        ? { kind: "dropAlias", token, range: { start: own.range.end, end: token.end }, text: "" }
        : this.renamed(token),
    ];
  }

  private firstChangedName(after: Observation): Token | undefined {
    for (const offset of new Set([...this.before.bindings.keys(), ...after.bindings.keys()])) {
      const token = this.named.get(offset);
      const [was = [], is = []] = [this.before.bindings.get(offset), after.bindings.get(offset)];
      const isSame = ({ definition, column }: Binding, at: number): boolean =>
        definition === is[at]?.definition || (column !== undefined && column === is[at]?.column);
      if (token && (was.length !== is.length || !was.every(isSame))) return token;
    }
    return undefined;
  }

  private conflictAt(token: Token, isAssumed = false): Diagnostic {
    const { from, to } = this.names;
    if (!this.oldTokenAt(token))
      return this.refuse(`The name ${to} is in use here, and would change its meaning.`, token);
    if ((this.before.bindings.get(token.start)?.length ?? 0) > 1) {
      const message = `Here ${from} also names a column of another table, which keeps its name.`;
      return this.refuse(message, token, "If this is USING, write the join with ON first.");
    }
    if (!isAssumed)
      return this.refuse(`Here ${to} would not mean what ${from} means now.`, token, "Choose another name.");
    const message = `Here ${from} may also be a column of a table whose columns are not known.`;
    return this.refuse(message, token, "Put its table's alias before it.");
  }

  /** A column's name becomes data in UNPIVOT and in JSON. */
  private changedValue(edits: readonly NameEdit[], after: Observation): Diagnostic | undefined {
    const groups = this.nodes.flatMap((node) =>
      node.kind === "unpivot" ? node.groups.filter(({ label }) => !label) : [],
    );
    const label = groups.find(({ range }) => edits.some(({ token }) => encloses(range, token)));
    const { from } = this.names;
    if (label)
      return this.refuse(
        `UNPIVOT turns the name ${from} into a value.`,
        label.range,
        `Write ${from} AS '${from}' first.`,
      );
    const [start] = [...this.before.rowShapes].find(([offset, shape]) => after.rowShapes.get(offset) !== shape) ?? [];
    if (start === undefined) return undefined;
    const message = `The name ${from} is part of this value, which could change with it.`;
    return this.refuse(message, { start, end: start + 1 }, `List the fields here, with ${from} AS ${from}.`);
  }

  /** A union BY NAME may fill a column that one of its queries lacks with NULL, or leave it out, with no error. */
  private changedUnion({ unions }: Observation): Diagnostic | undefined {
    const operators = (this.nodes as { kind: string }[]).flatMap((node) =>
      isSetOperation(node) ? [node.operator] : [],
    );
    const changed = operators.find(({ byName, range: { start } }) => {
      const gaps = unions.get(start);
      return byName && (gaps === undefined || gaps !== this.before.unions.get(start));
    });
    return (
      changed && this.refuse(`This matches columns by name, and ${this.names.from} may lose its match.`, changed.range)
    );
  }

  private newError(after: Observation): Diagnostic | undefined {
    const error = firstNewError(this.before.analysis.diagnostics, after.analysis.diagnostics);
    return error && refusal(`The rename would cause an error: ${error.message}`, error.place);
  }

  private refuse(message: string, range: Range, hint?: string): Diagnostic {
    return refusal(message, placeInSql(this.sql, range), hint);
  }
}

const isSetOperation = (node: { kind: string }): node is syntax.SetOperation => node.kind === "set" && "inputs" in node;

function itemsOf(body: syntax.QueryBody): readonly syntax.SelectItem[] {
  return body.kind === "select" ? body.items : body.kind === "query" ? itemsOf(body.body) : [];
}

/** Places and names may have changed, so errors are told apart only by their code. */
export function firstNewError(before: readonly Diagnostic[], after: readonly Diagnostic[]): Diagnostic | undefined {
  const counts = new Map<string, number>();
  for (const { code } of before.filter(isError)) counts.set(code, (counts.get(code) ?? 0) + 1);
  const known = new Set(before.map(({ message }) => message));
  const errors = after.filter(isError).sort((a, b) => Number(known.has(b.message)) - Number(known.has(a.message)));
  return errors.find(({ code }) => {
    counts.set(code, (counts.get(code) ?? 0) - 1);
    return (counts.get(code) ?? 0) < 0;
  });
}
