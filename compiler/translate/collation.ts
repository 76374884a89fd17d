// Rewrites a query so that no collation is left in it: wherever strings with `und:ci` are compared, sorted or grouped,
// their collation keys take their place. Two keys compare as bytes in the way that their strings do under the collation.
import { BOOL, INT64, STRING, type SqlType } from "../base/types.js";
import { call, extend, fieldsOf, filter, literal, narrow, reference } from "../googlesql/analysis/build.js";
import {
  collationsIn,
  commonCollation,
  fieldCollation,
  isCollated,
  type Collations,
} from "../googlesql/typed/collation.js";
import type * as typed from "../googlesql/typed/expression.js";
import type { Aggregate, Relation, SetOperation } from "../googlesql/typed/relation.js";
import { rewriteExpression, rewriteRelation, rewriteValues, type Rewriter } from "../googlesql/typed/rewrite.js";
import { refuse, type Statement } from "./translator.js";

type Expression = typed.Expression;

/** Above the id of any column that analysis or another rewriting makes. */
const FIRST_ID = 2_000_000_000;

const COMPARISONS = /^\$(?:equal|not_equal|less(?:_or_equal)?|greater(?:_or_equal)?|between|is_distinct|in)$/;
const SEARCHES = new Set(["$like", "STARTS_WITH", "ENDS_WITH", "STRPOS", "INSTR"]);

/** These would compare the strings, but BigQuery documents no collation for them. */
const WITHOUT_COLLATION =
  /^(?:\$in_array|REGEXP_\w+|ARRAY_INCLUDES\w*|ARRAY_IS_DISTINCT|RANGE_BUCKET|SPLIT_SUBSTR|TRANSLATE|EDIT_DISTANCE|APPROX_(?:TOP_\w+|QUANTILES)|PERCENTILE_DISC|HLL_COUNT\.INIT)$/;

export function withoutCollations(query: Relation, statement: Statement): Relation {
  const collations = collationsIn(query);
  return collations ? new CollationRewriter(collations, statement).relation(query) : query;
}

/** Each method takes a node of the original tree, as only those have known collations. */
class CollationRewriter implements Rewriter {
  private nextId = FIRST_ID;

  constructor(
    private readonly collations: Collations,
    private readonly statement: Statement,
  ) {}

  expression = (node: Expression): Expression => {
    if (node.kind === "call") return this.call(node);
    if (node.kind !== "subquery" || node.form !== "in") return rewriteExpression(node, this);
    const candidates = node.query.columns.map((column) => reference(column, node.range));
    const [operand = node.operand, ...keys] = this.keys([node.operand, ...candidates]);
    const computed = keys.map((value) => this.computed(value));
    return {
      ...node,
      operand,
      query: narrow(
        extend(this.relation(node.query), computed),
        computed.map(({ column }) => column),
      ),
    };
  };

  relation = (node: Relation): Relation => {
    switch (node.kind) {
      case "sort":
        return { ...node, input: this.relation(node.input), keys: this.sortKeys(node.keys) };
      case "analytic": {
        const computed = rewriteValues(node.computed, (over) => {
          const { partitionBy, orderBy } = over.window;
          const window = { ...over.window, partitionBy: partitionBy.map(this.key), orderBy: this.sortKeys(orderBy) };
          return { ...this.aggregateCall(over), window };
        });
        return { ...node, input: this.relation(node.input), computed };
      }
      case "aggregate": {
        const aggregates = rewriteValues(node.aggregates, this.aggregateCall);
        return this.grouped({ ...node, input: this.relation(node.input), aggregates }, (value) =>
          this.collations.of(value),
        );
      }
      case "set":
        return this.setOperation(node);
      default:
        return rewriteRelation(node, this);
    }
  };

  private call(node: typed.Call): Expression {
    const { name, args, type, range } = node;
    if (!args.some((arg) => isCollated(this.collations.of(arg)))) return rewriteExpression(node, this);
    this.checkAllowed(node);
    if (COMPARISONS.test(name)) return { ...node, args: this.keys(args) };
    if (name === "$case_value") {
      const isCompared = (index: number): boolean => index === 0 || (index % 2 === 1 && index < args.length - 1);
      const keys = this.keys(args.filter((_, index) => isCompared(index)));
      return { ...node, args: args.map((arg, index) => (isCompared(index) && keys.shift()) || this.expression(arg)) };
    }

    const values = args.map(this.expression);
    if (SEARCHES.has(name)) {
      const folded = (value: Expression): Expression => call("$collation_fold", [value], STRING, range);
      return { ...node, args: values.map((value, index) => (index < 2 ? folded(value) : value)) };
    }
    if (name === "REPLACE" || name === "SPLIT")
      return { ...node, name: `$collated_${name.toLowerCase()}`, args: values };
    if (name === "GREATEST" || name === "LEAST") {
      const tagged = values.map((value) => call("$collation_tag", [value], STRING, range));
      return call("$collation_untag", [{ ...node, args: tagged }], STRING, range);
    }
    if (name !== "NULLIF") return { ...node, args: values };
    const collation = this.collations.of(node);
    return this.using(values[0] as Expression, (value) => {
      const keys = [value, ...values.slice(1)].map((side) => this.keyOf(side, collation));
      return call("IF", [call("$equal", keys, BOOL, range), literal(null, type, range), value], type, range);
    });
  }

  private aggregateCall = (node: typed.AggregateCall): typed.AggregateCall => {
    const { name, args, having, range } = node;
    const rewritten = {
      ...node,
      args: args.map(this.expression),
      having: having && { ...having, value: this.key(having.value) },
      orderBy: this.sortKeys(node.orderBy),
    };
    const [first] = args;
    if (name === "MAX_BY" || name === "MIN_BY") {
      return { ...rewritten, args: args.map((arg, index) => (index === 1 ? this.key(arg) : this.expression(arg))) };
    }
    if (!first || !isCollated(this.collations.of(first))) return rewritten;
    this.checkAllowed(node);
    if (name === "COUNT" || name === "APPROX_COUNT_DISTINCT") return { ...rewritten, args: [this.key(first)] };
    if ((name === "MAX" || name === "MIN") && !having) {
      return { ...rewritten, name: `${name}_BY`, distinct: false, args: [...rewritten.args, this.key(first)] };
    }
    const compares = node.distinct || name === "MAX" || name === "MIN";
    return compares ? refuse(this.statement, `this use of ${name} on strings with a collation`, range) : rewritten;
  };

  private checkAllowed({ name, range }: typed.Call | typed.AggregateCall): void {
    if (!WITHOUT_COLLATION.test(name)) return;
    refuse(
      this.statement,
      `${name === "$in_array" ? "IN UNNEST" : name} on strings with a collation, which COLLATE(x, '') removes`,
      range,
    );
  }

  /** Groups by the keys of collated values, and shows one of each group's spellings. Only its keys are still original. */
  private grouped(node: Aggregate, collationOf: (value: Expression) => typed.Collation): Relation {
    const { range } = node;
    const aggregates = [...node.aggregates];
    const shown: typed.Computed[] = [];
    const keys = node.keys.map(({ column, value: original }) => {
      const [value, collation] = [this.expression(original), collationOf(original)];
      if (!isCollated(collation)) return { column, value };
      const key = this.computed(this.keyOf(value, collation));
      const spelling = this.column(column.type);
      aggregates.push({
        column: spelling,
        value: aggregateOf(column.type.kind === "STRING" ? "MIN" : "ANY_VALUE", value, column.type),
      });
      // The key is also NULL in a grouping set that leaves it out.
      shown.push({ column, value: unlessNull(reference(key.column, range), reference(spelling, range)) });
      return key;
    });
    if (shown.length === 0) return { ...node, keys };
    const columns = [...keys, ...aggregates, ...node.groupings].map(({ column }) => column);
    return narrow(extend({ ...node, keys, aggregates, columns }, shown), node.columns);
  }

  /** With DISTINCT, the rows of all the inputs are grouped, and each group counts how many rows each input gave it. */
  private setOperation(node: SetOperation): Relation {
    const { operator, columns, range } = node;
    const collations = columns.map((column) => this.collations.ofColumn(column));
    if (!collations.some(isCollated) || (operator === "union" && !node.distinct)) return rewriteRelation(node, this);
    if (!node.distinct) refuse(this.statement, `${operator.toUpperCase()} ALL on strings with a collation`, range);

    const numberOf = (index: number): Expression => literal(BigInt(index), INT64, range);
    const inputs = node.inputs.map((input, index) => extend(this.relation(input), [this.computed(numberOf(index))]));
    const [merged, origin] = [columns.map(({ type }) => this.column(type)), this.column(INT64)];
    const input: Relation = {
      kind: "set",
      operator: "union",
      distinct: false,
      inputs,
      columns: [...merged, origin],
      range,
    };
    const keys = merged.map((column, index) => ({
      column: columns[index] as typed.Column,
      value: reference(column, range),
    }));
    const origins = {
      column: this.column(INT64),
      value: { ...aggregateOf("COUNT", reference(origin, range), INT64), distinct: true },
    };
    const last = { column: this.column(INT64), value: aggregateOf("MAX", reference(origin, range), INT64) };
    const groups = this.grouped(
      {
        kind: "aggregate",
        input,
        keys,
        aggregates: [origins, last],
        groupings: [],
        columns: [...columns, origins.column, last.column],
        range,
      },
      (value) => collations[keys.findIndex((key) => key.value === value)] ?? false,
    );
    const condition = {
      union: undefined,
      intersect: call("$equal", [reference(origins.column, range), numberOf(inputs.length)], BOOL, range),
      except: call("$equal", [reference(last.column, range), numberOf(0)], BOOL, range),
    }[operator];
    return narrow(filter(groups, condition), columns);
  }

  private sortKeys(keys: readonly typed.SortKey[]): typed.SortKey[] {
    return keys.map((key) => ({ ...key, value: this.key(key.value) }));
  }

  private key = (value: Expression): Expression => this.keyOf(this.expression(value), this.collations.of(value));

  /** For values that are compared with each other: the collation of any applies to all. */
  private keys(values: readonly Expression[]): Expression[] {
    const collations = values.map(this.collations.of);
    const common = commonCollation(values[0]?.type ?? STRING, collations);
    return values.map((value) => this.keyOf(this.expression(value), common));
  }

  private keyOf(value: Expression, collation: typed.Collation): Expression {
    const { type, range } = value;
    if (!isCollated(collation)) return value;
    if (type.kind === "STRING") return call("$collation_key", [value], type, range);
    if (type.kind !== "STRUCT") refuse(this.statement, "comparing arrays of strings with a collation", range);
    return this.using(value, (struct) => {
      const items = fieldsOf(struct).map((field, index) => this.keyOf(field.value, fieldCollation(collation, index)));
      return unlessNull(struct, { kind: "struct", items, type, range });
    });
  }

  /** Evaluates `value` once, for `body` to use often. */
  private using(value: Expression, body: (bound: Expression) => Expression): Expression {
    const binding = this.computed(value);
    const result = body(reference(binding.column, value.range));
    return { kind: "let", bindings: [binding], body: result, type: result.type, range: value.range };
  }

  private column(type: SqlType): typed.Column {
    return { id: this.nextId++, name: "", type };
  }

  private computed(value: Expression): typed.Computed {
    return { column: this.column(value.type), value };
  }
}

function aggregateOf(name: string, value: Expression, type: SqlType): typed.AggregateCall {
  return { name, args: [value], safe: false, distinct: false, orderBy: [], type, range: value.range };
}

function unlessNull(tested: Expression, value: Expression): Expression {
  const { type, range } = value;
  return call("IF", [call("$is_null", [tested], BOOL, range), literal(null, type, range), value], type, range);
}
