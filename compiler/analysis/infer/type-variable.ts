// Types are found by elimination. Each value starts with every kind, and each use rules some out. Values that meet, in
// a comparison or a union, form a group, which shares its fields and its element but not the width of a number. A use
// that would rule out every kind is ignored: it comes from a mistake, in the SQL or in our reading of it, and a guess
// must survive both. What is left open at the end is settled by votes, and then by names.

import { arrayOf, DATE, rangeOf, STRING, structOf, type SqlType } from "../../base/types.js";
import { fold } from "../../googlesql/analysis/names.js";
import { kindsByName } from "./column-names.js";
import {
  accepted,
  ANY_KIND,
  comparable,
  includes,
  isSettled,
  kindsOf,
  listKinds,
  widened,
  type Kind,
  type Kinds,
} from "./kinds.js";

/** Narrows some variables by what is known of others. It runs again whenever one of those changes. */
export type Rule = () => void;

export interface FieldVariable {
  readonly name: string;
  readonly type: TypeVariable;
}

interface Group {
  kinds: Kinds;
  readonly members: TypeVariable[];
  votes?: Map<Kind, number>;
  element?: TypeVariable;
  /** By folded name, in order. */
  fields?: Map<string, FieldVariable>;
  /** The fields are all there, and in their true order. */
  isComplete?: boolean;
}

/** A vote of this weight outweighs a column's name. */
export const STRONG_VOTE = 4;
const OWN_NAME_VOTE = 3;
const MOST_NAMES_ASKED = 32;
/** BigQuery allows no deeper nesting. */
const DEEPEST_STRUCT = 15;

/** Makes type variables, and runs their rules without recursion. */
export class TypeSolver {
  private readonly due = new Set<Rule>();
  private isRunning = false;

  fresh(kinds: Kinds = ANY_KIND, name?: string): TypeVariable {
    return new TypeVariable(this, kinds, name);
  }

  of(type: SqlType): TypeVariable {
    if (type.kind === "UNKNOWN") return this.fresh();
    if (type.kind === "ARRAY") return this.array(this.of(type.element));
    if (type.kind !== "STRUCT") return this.fresh(kindsOf(type.kind));
    return this.struct(type.fields.map(({ name, type }) => ({ name, type: this.of(type) })));
  }

  array(element: TypeVariable): TypeVariable {
    const array = this.fresh(kindsOf("ARRAY"));
    array.group.element = element;
    return array;
  }

  struct(fields: readonly FieldVariable[], isComplete = true): TypeVariable {
    const struct = this.fresh(kindsOf("STRUCT"));
    struct.group.fields = new Map(fields.map((field, index) => [fold(field.name) || `${index}`, field]));
    struct.group.isComplete = isComplete;
    return struct;
  }

  watch(variables: readonly TypeVariable[], rule: Rule): void {
    for (const variable of variables) if (!isSettled(variable.kinds)) variable.rules.push(rule);
    this.run([rule]);
  }

  run(rules: readonly Rule[]): void {
    for (const rule of rules) this.due.add(rule);
    if (this.isRunning) return;
    this.isRunning = true;
    for (const rule of this.due) {
      this.due.delete(rule);
      rule();
    }
    this.isRunning = false;
  }
}

export class TypeVariable {
  group: Group;
  readonly rules: Rule[] = [];
  /** It is the type of a column that is declared NOT NULL. */
  isRequired = false;

  constructor(
    private readonly solver: TypeSolver,
    private own: Kinds,
    /** Of the column or field that has this type. */
    readonly name?: string,
  ) {
    this.group = { kinds: comparable(own), members: [this] };
  }

  get kinds(): Kinds {
    return this.own & this.group.kinds;
  }

  get fields(): FieldVariable[] {
    return [...(this.group.fields?.values() ?? [])];
  }

  is(kind: Kind): boolean {
    return this.kinds === kindsOf(kind);
  }

  may(kind: Kind): boolean {
    return includes(this.kinds, kind);
  }

  restrict(kinds: Kinds): void {
    const left = this.kinds & kinds;
    if (left === 0 || left === this.kinds) return;
    this.own = left;
    this.narrowGroup(comparable(left));
    this.solver.run(this.rules);
  }

  vote(kind: Kind, weight: number): void {
    if (isSettled(this.kinds)) return;
    const votes = (this.group.votes ??= new Map<Kind, number>());
    votes.set(kind, Math.max(votes.get(kind) ?? 0, weight));
  }

  /** Its value is used where the other's is wanted. */
  flowInto(other: TypeVariable): void {
    this.meet(other);
    this.solver.watch([this, other], () => {
      this.restrict(accepted(other.kinds));
      other.restrict(widened(this.kinds));
    });
  }

  /** The two are compared, or end up in one column. */
  meet(other: TypeVariable): void {
    const [first, second] = [this.group, other.group];
    const kinds = first.kinds & second.kinds;
    if (first === second || kinds === 0) return;
    if (first.isComplete && second.isComplete) {
      const theirs = other.fields;
      return this.fields.forEach(({ type }, index) => theirs[index]?.type.meet(type));
    }
    this.narrowGroup(kinds);
    other.narrowGroup(kinds);
    const [kept, gone] = first.members.length < second.members.length ? [second, first] : [first, second];
    for (const member of gone.members) {
      member.group = kept;
      kept.members.push(member);
    }
    for (const [kind, weight] of gone.votes ?? []) this.vote(kind, weight);

    const [leading, following] = second.isComplete ? [second, first] : [first, second];
    const twins: (TypeVariable | undefined)[][] = [[first.element, second.element]];
    const fields = leading.fields ?? following.fields;
    for (const [key, field] of (leading.fields && following.fields) ?? []) {
      if (fields?.has(key)) twins.push([fields.get(key)?.type, field.type]);
      else fields?.set(key, field);
    }
    Object.assign(kept, { fields, isComplete: leading.isComplete, element: first.element ?? second.element });
    for (const [a, b] of twins) {
      if (!a || !b) continue;
      a.flowInto(b);
      b.flowInto(a);
    }
  }

  hasField(name: string): boolean {
    return this.group.fields?.has(fold(name)) ?? false;
  }

  field(name: string): TypeVariable {
    const fields = (this.group.fields ??= new Map<string, FieldVariable>());
    const field = fields.get(fold(name)) ?? { name, type: this.solver.fresh(ANY_KIND, name) };
    fields.set(fold(name), field);
    return field.type;
  }

  /** Puts these fields first, in this order. */
  arrange(names: readonly string[]): void {
    const { fields } = this.group;
    if (!fields || this.group.isComplete) return;
    const first = names.map(fold).flatMap((key) => {
      const field = fields.get(key);
      return field ? [[key, field] as const] : [];
    });
    this.group.fields = new Map([...first, ...fields]);
  }

  element(): TypeVariable {
    return (this.group.element ??= this.solver.fresh(ANY_KIND & ~kindsOf("ARRAY"), this.name));
  }

  /** Whether any use speaks for one of the kinds that are left. Such variables are settled first. */
  get hasVotes(): boolean {
    return [...(this.group.votes?.keys() ?? [])].some((kind) => this.may(kind));
  }

  /** Chooses among the kinds that are left, which narrows the variables that depend on this one. */
  settle(within: readonly Group[] = []): SqlType {
    if (within.includes(this.group) || within.length > DEEPEST_STRUCT) return STRING;
    const kind = this.likeliest();
    this.restrict(kindsOf(kind));
    const path = [...within, this.group];
    switch (kind) {
      case "ARRAY":
        // A path such as `items.sku` in UNNEST names the fields of the elements.
        for (const { name, type } of this.fields) this.element().field(name).meet(type);
        if (this.fields.length > 0) this.element().restrict(kindsOf("STRUCT"));
        return arrayOf(this.element().settle(path));
      case "STRUCT":
        if (this.fields.length === 0) this.field("value");
        return structOf(this.fields.map(({ name, type }) => ({ name, type: type.settle(path) })));
      case "RANGE":
        return rangeOf(DATE);
      default:
        return { kind };
    }
  }

  private likeliest(): Kind {
    const { fields, element, votes, members } = this.group;
    const left = listKinds(this.kinds);
    if (left.length === 1) return left[0] ?? "STRING";
    if (element && this.may("ARRAY")) return "ARRAY";
    const isJson = ({ type }: FieldVariable): boolean => type.is("JSON") || type.group.votes?.has("JSON") === true;
    if (this.may("JSON") && this.fields.some(isJson) && this.fields.every(({ type }) => type.may("JSON")))
      return "JSON";
    if (fields && this.may("STRUCT")) return "STRUCT";
    const byName = (name?: string): Kind | undefined => kindsByName(name ?? "").find((kind) => this.may(kind));
    const own = byName(this.name);
    const ofOthers = own
      ? undefined
      : members
          .slice(0, MOST_NAMES_ASKED)
          .map(({ name }) => byName(name))
          .find(Boolean);
    const score = (kind: Kind): number =>
      (votes?.get(kind) ?? 0) + (kind === own ? OWN_NAME_VOTE : 0) + (kind === ofOthers ? 1 : 0);
    return left.reduce((best, kind) => (score(kind) > score(best) ? kind : best));
  }

  private narrowGroup(kinds: Kinds): void {
    const { group } = this;
    if ((group.kinds & kinds) === group.kinds) return;
    group.kinds &= kinds;
    this.solver.run(group.members.flatMap(({ rules }) => rules));
  }
}
