import { KEY_NAME } from "../analysis/infer/column-names.js";
import type { Constant, Slot } from "../analysis/infer/facts.js";
import type { Inference } from "../analysis/infer/index.js";
import type { PlainValue } from "../base/plain-value.js";
import type { Field, SqlType } from "../base/types.js";
import { cellOf } from "./cells.js";
import { planRows, type PlanSize, type RowPlan } from "./plan.js";
import { chance } from "./plausible.js";
import { isOwnKey, Pools, type Pool } from "./pools.js";
import { otherThan, Values } from "./values.js";

export type Row = Readonly<Record<string, PlainValue>>;

/** Where a value lies: in which row, and in which element of the nearest array around it. */
interface Spot {
  readonly row: number;
  readonly element?: number;
  /** Keys that other elements of that array have. */
  readonly takenKeys?: readonly string[];
  /** In an element that is picked by its key, only the fields that the SQL reads are filled. */
  readonly isSparse?: boolean;
  /** How many such spots the row has, through the arrays around this one. */
  readonly copies?: number;
}

const MOST_ELEMENTS = 24;
/** Arrays within arrays multiply. */
const MOST_COPIES = 100;
const SHARE_OF_NULLS = 0.3;
/** A free row's foreign keys are those of one of the first so many rows. */
const POPULAR_ROWS = 4;

/** Makes the rows of any table of one inference. */
export class RowMaker {
  private readonly pools: Pools;
  private readonly plan: RowPlan;
  private readonly values: Values;

  constructor(
    inference: Inference,
    size: PlanSize,
    private readonly borrowed?: ReadonlyMap<Slot, readonly Constant[]>,
  ) {
    this.pools = new Pools(inference, borrowed);
    this.plan = planRows(inference.facts, this.pools, size);
    this.values = new Values(this.plan, inference.now);
    this.values.putInOrder(inference.facts, this.pools);
  }

  /** The rows of one lap of the plan, or else of all. */
  rowsOf(slot: Slot, columns: readonly Field[], lap?: number): Row[] {
    const { rows, lapLength } = this.plan;
    const length = slot.isUnique ? 1 : lap === undefined ? rows.length : lapLength;
    return Array.from({ length }, (_, row) => this.struct(slot, columns, { row: row + (lap ?? 0) * lapLength }));
  }

  private struct(slot: Slot, fields: readonly Field[], spot: Spot): Row {
    const isRead = ({ name }: Field): boolean => slot.field(name).isRead;
    const isSparse =
      spot.isSparse && fields.some((field) => isRead(field) && slot.field(field.name).fixed === undefined);
    return Object.fromEntries(
      fields.map((field) => [
        field.name,
        isSparse && !isRead(field) ? null : this.value(slot.field(field.name), field.type, spot),
      ]),
    );
  }

  private value(slot: Slot, type: SqlType, spot: Spot): PlainValue {
    if (type.kind === "ARRAY") return this.elements(slot, spot, (element, at) => this.value(element, type.element, at));
    if (this.isNull(slot, spot)) return null;
    if (type.kind === "STRUCT") return this.struct(slot, type.fields, spot);
    if (type.kind === "JSON") return this.document(slot, spot);
    if (type.kind === "STRING" && slot.isJson && (slot.mustParse || !this.isDemanded(slot, spot)))
      return JSON.stringify(this.document(slot, spot));
    return this.scalar(slot, spot);
  }

  private document(slot: Slot, spot: Spot): PlainValue {
    if (slot.fields.size > 0) {
      const fields = [...slot.fields.values()].filter((field) => !this.isNull(field, spot));
      return Object.fromEntries(fields.map((field) => [field.name, this.document(field, spot)]));
    }
    if (slot.element && !slot.delimiter) return this.elements(slot, spot, (element, at) => this.document(element, at));
    return this.scalar(slot, spot);
  }

  /** One element for each key that the SQL picks, and for each value that it names. None of those is there twice. */
  private elements(
    array: Slot,
    { row, copies = 1 }: Spot,
    make: (element: Slot, spot: Spot) => PlainValue,
  ): PlainValue[] {
    const takenKeys = [...array.keyedElements.keys()];
    const any = array.anyElement();
    const named = (slot: Slot): number =>
      Math.max(otherThan(this.pools.of(slot).literals, takenKeys).length, ...[...slot.fields.values()].map(named));
    const least = takenKeys.length > 0 && ![...any.fields.values()].some(({ isRead }) => isRead) ? 0 : 1;
    const count = Math.min(
      Math.max(least, array.delimiter === undefined ? (array.length ?? 0) : 0, array.leastLength, named(any)),
      MOST_ELEMENTS,
      Math.ceil(MOST_COPIES / copies),
    );
    return [
      ...[...array.keyedElements.values()].map((element) => make(element, { row, copies, isSparse: true })),
      ...Array.from({ length: count }, (_, element) => make(any, { row, element, takenKeys, copies: copies * count })),
    ];
  }

  private scalar(slot: Slot, spot: Spot): PlainValue {
    const pool = this.pools.of(slot);
    const kind = this.pools.kindOf(slot);
    // A text that a filter asks for gives way where the query would fail on its parts.
    const needsParts = slot.element?.encoding !== undefined;
    const isComposed = pool.domain === "text" && kind === "STRING" && (needsParts || !this.isDemanded(slot, spot));
    if (isComposed && slot.delimiter !== undefined && slot.element) {
      const parts = this.elements(slot, spot, (element, at) => this.scalar(element, at));
      return parts.map((part) => String(part).replaceAll(slot.delimiter || "\0", "")).join(slot.delimiter);
    }
    return cellOf(slot.fixed ?? this.choose(slot, pool, spot), kind, slot, pool.encoding);
  }

  private choose(slot: Slot, pool: Pool, { row, element, takenKeys = [] }: Spot): Constant {
    const { rows } = this.plan;
    // Leaving a key unmatched is how a row gets past `LEFT JOIN ... WHERE key IS NULL`.
    if (rows[row]?.nulls.get(slot)) return this.values.plausible(pool, row + 4 * rows.length);
    const real = this.realKeysFor(slot, pool);
    if (real.length > 0 && element === undefined && !rows[row]?.values.has(pool))
      return real[row % real.length] as Constant;
    const isRepeated = this.isFree(row) && isForeignKey(slot, pool);
    const own = this.values.at(pool, isRepeated ? Math.floor(chance(slot.name, row) * POPULAR_ROWS) : row);
    if (element === undefined) return own;
    const inOrder = otherThan([own, ...otherThan(pool.literals, [own])], takenKeys);
    return inOrder[element] ?? this.values.plausible(pool, row + element * rows.length);
  }

  /** The values that a foreign key can have, if all the keys that it points at are the user's own. Otherwise none. */
  private realKeysFor(slot: Slot, pool: Pool): readonly Constant[] {
    if (pool.realValues.length === 0 || !isForeignKey(slot, pool)) return [];
    return pool.slots.filter(isKey).every((key) => this.borrowed?.has(key)) ? pool.realValues : [];
  }

  private isFree(row: number): boolean {
    return row % this.plan.lapLength >= this.plan.firstFree;
  }

  private isDemanded(slot: Slot, { row }: Spot): boolean {
    return this.plan.rows[row]?.values.get(this.pools.of(slot))?.among !== undefined;
  }

  private isNull(slot: Slot, { row, element }: Spot): boolean {
    // An array holds no NULL.
    if (slot.fixed !== undefined || slot.isElement || element) return false;
    const pool = this.pools.of(slot);
    const demanded = this.plan.rows[row]?.nulls.get(slot);
    if (demanded !== undefined) return demanded && !(pool.slots.length > 1 && (slot.isUnique || isOwnKey(slot)));
    return slot.isOptional && !pool.isDistinct && this.isFree(row) && chance(slot.name, row) < SHARE_OF_NULLS;
  }
}

const isKey = (slot: Slot): boolean => slot.isUnique || isOwnKey(slot);

/** Many rows may share it: it points at another table's key, or is a key of something that has no table here. */
function isForeignKey(slot: Slot, { slots, name, runLength }: Pool): boolean {
  if (isKey(slot) || runLength > 1) return false;
  return slots.length > 1 ? slots.some(isKey) : KEY_NAME.test(name) && name.includes("_");
}
