import { KEY_NAME, snakeCase } from "../analysis/infer/column-names.js";
import { DAY, toMoment } from "../analysis/infer/constants.js";
import type { Constant, Encoding, Slot } from "../analysis/infer/facts.js";
import type { Inference } from "../analysis/infer/index.js";
import { includes, MOMENTS, NUMBERS, type Kind } from "../analysis/infer/kinds.js";
import { getOrAdd } from "../base/maps.js";
import { isDayInRange } from "../base/temporal/calendar.js";
import type { SqlType } from "../base/types.js";
import { TABLE_SUFFIX } from "../googlesql/analysis/wildcard.js";
import { kindOfJsonValue, suffixFormat } from "./plausible.js";

/** What a value is, however each column stores it: a date may be a DATE here and a text there. */
export type Domain = "text" | "integer" | "fraction" | "moment" | "bool" | "time";

/** Slots that joins compare with each other. In any one row they all have the same value. */
export interface Pool {
  readonly id: number;
  readonly slots: readonly Slot[];
  readonly domain: Domain;
  /** In snake case. It decides which values are plausible. */
  readonly name: string;
  readonly encoding?: Encoding;
  /** Rows should differ in it, since a repeat would break a key or multiply the rows of a join. */
  readonly isDistinct: boolean;
  readonly runLength: number;
  /** Some slot of it keeps only the date of a moment. */
  readonly hasDates: boolean;
  /** The values that the SQL names. */
  readonly literals: readonly Constant[];
  /** Those that a real column of the pool has. */
  readonly realValues: readonly Constant[];
}

/** A wildcard gets a table for every so many rows. */
const ROWS_A_SHARD = 8;
export const LARGEST_GROUP = 40;
/** Names that say nothing of what they hold. */
const VAGUE_NAME = /^((string|int|float|double)_)?value$/;

/** The slots of the inferred tables, sorted into pools. */
export class Pools {
  private readonly kinds = new Map<Slot, Kind>();
  private readonly members = new Map<Slot, Slot[]>();
  private readonly joined: ReadonlySet<Slot>;
  private readonly pools = new Map<readonly Slot[], Pool>();

  constructor(
    { tables, facts }: Pick<Inference, "tables" | "facts">,
    private readonly borrowed: ReadonlyMap<Slot, readonly Constant[]> = new Map(),
  ) {
    this.joined = new Set(facts.equal.flat());
    for (const { table, columns, row } of tables) {
      this.noteKinds(row, { kind: "STRUCT", fields: columns });
      if (!table.name.endsWith("*")) continue;
      const suffix = row.field(TABLE_SUFFIX);
      if (suffix.literals.every((value) => toMoment(value)))
        suffix.encoding ??= { as: "moment", format: suffixFormat(table.name) };
      if (!this.joined.has(suffix)) suffix.runLength = ROWS_A_SHARD;
      this.kinds.set(suffix, "STRING");
    }
    for (const [a, b] of facts.equal) {
      const [larger = [], smaller = []] = [this.membersOf(a), this.membersOf(b)].sort((x, y) => y.length - x.length);
      if (larger === smaller) continue;
      for (const slot of smaller) {
        larger.push(slot);
        this.members.set(slot, larger);
      }
    }
  }

  /** A slot that no type reaches lies in a JSON document or in a text that is split. */
  kindOf(slot: Slot): Kind {
    return this.kinds.get(slot) ?? kindOfJsonValue(slot);
  }

  of(slot: Slot): Pool {
    const slots = this.membersOf(slot);
    return getOrAdd(this.pools, slots, () => this.describe(slots));
  }

  private membersOf(slot: Slot): Slot[] {
    return getOrAdd(this.members, slot, () => [slot]);
  }

  private noteKinds(slot: Slot, type: SqlType): void {
    if (type.kind !== "JSON") this.kinds.set(slot, type.kind === "UNKNOWN" ? "STRING" : type.kind);
    if (type.kind === "INT64" && !slot.encoding) slot.encoding = epochByName(meaningfulName(slot));
    if (type.kind === "STRUCT") for (const field of type.fields) this.noteKinds(slot.field(field.name), field.type);
    if (type.kind !== "ARRAY") return;
    // A path such as `items.sku` may have been read before `items` was known to be an array.
    for (const [key, field] of slot.fields)
      if (!slot.anyElement().fields.has(key)) slot.anyElement().fields.set(key, field);
    for (const element of [slot.anyElement(), ...slot.keyedElements.values()]) this.noteKinds(element, type.element);
  }

  private describe(slots: readonly Slot[]): Pool {
    const domains = slots.map((slot) => domainOf(this.kindOf(slot), slot.encoding));
    const domain =
      (["moment", "time", "bool", "integer", "fraction"] as const).find((one) => domains.includes(one)) ?? "text";
    const names = slots.map(meaningfulName);
    const encoding = slots.find((slot, at) => slot.encoding && domains[at] === domain)?.encoding;
    const literals = slots
      .flatMap((slot) => slot.literals)
      .flatMap((value) => inDomain(value, { domain, encoding }) ?? []);
    const isDistinct =
      domain !== "bool" && slots.some((slot) => this.joined.has(slot) || slot.isUnique || isOwnKey(slot));
    const groupSize = isDistinct ? 1 : Math.min(Math.max(...slots.map((slot) => slot.groupSize)), LARGEST_GROUP);
    return {
      id: this.pools.size,
      slots,
      domain,
      encoding,
      // `customer_id` says more than `id`.
      name: names.find((name) => name.includes("_") && KEY_NAME.test(name)) ?? names[0] ?? "",
      isDistinct,
      hasDates: slots.some(
        (slot) =>
          this.kindOf(slot) === "DATE" || (slot.encoding?.as === "moment" && !/%[HT]/.test(slot.encoding.format)),
      ),
      runLength: Math.max(groupSize, ...slots.map(({ runLength }) => runLength)),
      realValues: slots
        .flatMap((slot) => this.borrowed.get(slot) ?? [])
        .flatMap((value) => inDomain(value, { domain, encoding }) ?? []),
      literals: [...new Map(literals.map((value) => [value.valueOf(), value])).values()],
    };
  }
}

function epochByName(name: string): Encoding | undefined {
  return /timestamp(_micros)?$/.test(name) ? { as: "epoch", unit: 0.001 } : undefined;
}

function meaningfulName(slot: Slot): string {
  const name = snakeCase(slot.name);
  return VAGUE_NAME.test(name) && slot.parent?.parent ? meaningfulName(slot.parent) : name;
}

/** `id`, or the `order_id` of `raw_orders`. */
export function isOwnKey({ name, parent }: Slot): boolean {
  if (!parent || parent.parent) return false;
  const words = snakeCase(name);
  const thing = words.replace(KEY_NAME, "").replace(/y$/, "");
  return (
    KEY_NAME.test(words) &&
    (thing === "" || new RegExp(`(^|_)${thing}(y|ies|e?s)?(_raw)?$`).test(snakeCase(parent.name)))
  );
}

function domainOf(kind: Kind, encoding: Encoding | undefined): Domain {
  if (includes(MOMENTS, kind)) return "moment";
  if (kind === "BOOL" || kind === "TIME") return kind === "BOOL" ? "bool" : "time";
  if (encoding?.as === "moment" || encoding?.as === "epoch") return "moment";
  if (includes(NUMBERS, kind)) return kind === "INT64" || encoding?.as === "integer" ? "integer" : "fraction";
  return !encoding || encoding.as === "base64" || encoding.as === "hex" ? "text" : encoding.as;
}

/** The constant as a value of the pool, if it can be one. A numeral keeps its leading zeros. */
export function inDomain(
  value: Constant,
  { domain, encoding }: Pick<Pool, "domain" | "encoding">,
): Constant | undefined {
  if (value instanceof Date && !isDayInRange(Math.floor(value.getTime() / DAY))) return undefined;
  switch (domain) {
    case "moment":
      if (encoding?.as === "epoch" && typeof value === "number")
        return value > 0 ? inDomain(new Date(value * encoding.unit), { domain }) : undefined;
      return toMoment(value, encoding?.as === "moment" ? encoding.format : undefined);
    case "integer":
    case "fraction":
      return typeof value === "number" || (typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value))
        ? value
        : undefined;
    case "bool":
      return /^(true|false)$/i.test(String(value)) ? String(value).toLowerCase() === "true" : undefined;
    case "time":
      return typeof value === "string" && /^\d\d?:\d\d:\d\d/.test(value) ? value : undefined;
    case "text":
      return value instanceof Date ? value.toISOString().slice(0, 10) : String(value);
  }
}
