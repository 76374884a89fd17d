import { checkGroupBy } from "../restrictions/syntax.js";
import { implicitName } from "../syntax/nodes.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Computed, Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { descendantsOf } from "../typed/rewrite.js";
import { cast, fixed } from "./coercion.js";
import { named } from "./names.js";
import type { Aggregates, Scope } from "./scope.js";
import { aliasesOf, isPath, type Selected } from "./select-list.js";
import { entryAt, isOrdinal, type Positions } from "./sorting.js";
import { substitution, type Substitute } from "./substitution.js";

// BigQuery's own limits.
const MOST_GROUPING_SETS = 4096;
const MOST_CUBE_ITEMS = 12;

type GroupingSet = readonly number[];

/** One key as it was written. */
export interface Mention {
  readonly node: syntax.GroupingKey;
  readonly name: string;
  readonly key: Computed;
}

/** The keys of one GROUP BY. */
export class Grouping {
  readonly mentions: Mention[] = [];
  private readonly keys: Computed[] = [];
  private readonly indexes = new Map<number, number>();
  private sets?: GroupingSet[];
  /** Some key is not known, so any column may be grouped. */
  private isUncertain = false;
  private aliases: readonly Selected[] = [];

  /** `scope` sees the input, and `positions` is what an ordinal counts. */
  constructor(
    private readonly scope: Scope,
    private readonly positions: Positions<Selected>,
  ) {}

  get hasSets(): boolean {
    return this.sets !== undefined;
  }

  /** Lets a key be the name of one of the positions, as in a SELECT. */
  allowAliases(): void {
    this.aliases = aliasesOf(this.positions.entries, this.scope);
  }

  addAll(node: syntax.GroupBy, input: Relation): void {
    checkGroupBy(node, this.scope);
    if (node.all) {
      this.inferKeys(input);
    } else if (node.items.every(({ kind }) => kind === "key")) {
      for (const item of node.items) if (item.kind === "key" && !isEmptyTuple(item.value)) this.addKey(item);
    } else {
      this.sets = [];
      this.sets = node.items.reduce<GroupingSet[]>((sets, item) => this.product(sets, this.setsOf(item), node), [[]]);
    }
  }

  /** The aggregation, and the way to read the input's expressions after it. */
  finish(input: Relation, collected: Aggregates): [Relation, Substitute] {
    const { scope, keys } = this;
    const aggregates = [...collected.calls.values()];
    const groupings = collected.groupings.map(({ column, value }) => {
      const index = this.indexes.get(scope.analysis.fingerprints.of(value));
      if (index === undefined && !this.isUncertain && value.type.kind !== "UNKNOWN") {
        scope.error("invalid-call", "The argument of GROUPING must be a key of GROUP BY.", value);
      }
      return { column, value: index ?? 0 };
    });
    const columns = [...keys, ...aggregates, ...groupings].map(({ column }) => column);
    const groupingSets = this.sets?.map((set) => [...new Set(set)]);
    const substitute = substitution(keys, scope, {
      columns: this.isUncertain ? [] : input.columns,
      onRead(read) {
        const message = `Column ${read.column.name || "(unnamed)"} is neither grouped nor aggregated.`;
        scope.error(
          "ungrouped-column",
          message,
          read,
          "Add it to GROUP BY, or wrap it in an aggregate such as ANY_VALUE.",
        );
      },
    });
    return [
      { kind: "aggregate", input, keys, aggregates, groupingSets, groupings, columns, range: input.range },
      substitute,
    ];
  }

  /** GROUP BY ALL: first the plain columns, then whatever reads a column that those don't cover. */
  private inferKeys(input: Relation): void {
    this.isUncertain = this.positions.isUncertain;
    const candidates = this.positions.entries.filter(({ holds }) => !holds);
    const local = new Set(input.columns);
    const readsInput = (value: Expression): boolean =>
      descendantsOf({ expressions: [value] }).expressions.some(
        (node) => node.kind === "column" && local.has(node.column),
      );

    const paths = candidates.filter(({ value }) => isPath(value) && readsInput(value));
    for (const { value } of paths) this.indexOf(value);
    const substitute = substitution(this.keys, this.scope);
    for (const { value, isRandom } of candidates) {
      if (!readsInput(substitute(value))) continue;
      if (isRandom) this.scope.error("invalid-query", "GROUP BY ALL can't group by a random value.", value);
      this.indexOf(value);
    }
  }

  private setsOf(item: syntax.GroupingItem): GroupingSet[] {
    if (item.kind === "key") {
      const { value } = item;
      const members =
        value.kind === "struct" && value.tuple ? value.fields.map((field) => ({ ...item, ...field })) : [item];
      return [members.flatMap((member) => this.addKey(member) ?? [])];
    }
    const parts = item.items.flatMap((inner) => this.setsOf(inner));
    if (item.kind === "sets") return parts;
    if (parts.length > (item.kind === "cube" ? MOST_CUBE_ITEMS : MOST_GROUPING_SETS)) return this.tooManySets(item);
    if (item.kind === "rollup") {
      return [...parts.map((_, dropped) => parts.slice(0, parts.length - dropped).flat()), []];
    }
    return parts.reduce<GroupingSet[]>((sets, part) => this.product(sets, [part, []], item), [[]]);
  }

  private product(left: readonly GroupingSet[], right: readonly GroupingSet[], node: syntax.Node): GroupingSet[] {
    if (left.length * right.length > MOST_GROUPING_SETS) return this.tooManySets(node);
    return left.flatMap((first) => right.map((second) => [...first, ...second]));
  }

  private tooManySets(node: syntax.Node): GroupingSet[] {
    this.scope.error("invalid-query", `GROUP BY can't have more than ${MOST_GROUPING_SETS} grouping sets.`, node);
    return [[]];
  }

  private addKey(node: syntax.GroupingKey): number | undefined {
    const item = this.selectedBy(node.value);
    if (item?.holds) {
      const held = item.holds === "window" ? "a window function" : "an aggregate";
      this.scope.error("invalid-query", `GROUP BY can't use a column that holds ${held}.`, node);
    }
    if (item?.holds || (!item && isOrdinal(node.value))) {
      this.isUncertain = true;
      return undefined;
    }
    let value = item?.value ?? this.scope.expression(node.value);
    if (!item && value.kind === "literal") {
      this.scope.error("invalid-query", "GROUP BY can't use a literal value.", node);
    }
    // Grouping sets blank out a selected literal too, so it must differ from equal literals elsewhere.
    if (item && value.kind === "literal" && this.sets !== undefined) item.value = value = cast(value, value.type);
    if (value.kind === "unresolved" && !value.assumed && value.args.length === 0) this.isUncertain = true;

    const index = this.indexOf(value, node);
    const name = node.alias?.name ?? item?.name ?? implicitName(node.value);
    this.mentions.push({ node, name, key: this.keys[index] as Computed });
    return index;
  }

  private selectedBy(node: syntax.Expression): Selected | undefined {
    if (isOrdinal(node)) return entryAt(node, this.positions, this.scope);
    if (node.kind !== "name" || node.parts.length > 1) return undefined;
    const [item, another] = named(this.aliases, implicitName(node));
    if (another) this.scope.error("ambiguous-column", `Column name ${implicitName(node)} is ambiguous.`, node);
    if (item) {
      this.scope.analysis.listener?.name?.(node.range, {
        kind: "value",
        value: item.value,
        definition: item.value.range,
      });
    }
    return item;
  }

  private indexOf(value: Expression, { range }: syntax.Node = value): number {
    const { analysis } = this.scope;
    const fingerprint = analysis.fingerprints.of(value);
    let index = this.indexes.get(fingerprint);
    if (index === undefined) {
      this.scope.require({ type: value.type, range }, "grouping", "GROUP BY");
      const column = analysis.column(value.kind === "column" ? value.column.name : "", value.type);
      index = this.keys.push({ column, value: value.kind === "literal" ? fixed(value) : value }) - 1;
      this.indexes.set(fingerprint, index);
    }
    return index;
  }
}

function isEmptyTuple(node: syntax.Expression): boolean {
  return node.kind === "struct" && node.tuple && node.fields.length === 0;
}

/** One row for each combination of the values. Its keys are in their order. */
export function distinct(
  input: Relation,
  entries: readonly Selected[],
  scope: Scope,
): Relation & { kind: "aggregate" } {
  const keys = entries.map(({ name, value }) => {
    scope.require(value, "grouping", "DISTINCT");
    return { column: scope.analysis.column(name, value.type), value };
  });
  const columns = keys.map(({ column }) => column);
  return { kind: "aggregate", input, keys, aggregates: [], groupings: [], columns, range: input.range };
}
