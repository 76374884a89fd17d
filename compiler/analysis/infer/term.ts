import type { Sql } from "../../base/sql.js";
import { fold } from "../../googlesql/analysis/names.js";
import type { Constant, Grain, Mention, Slot, Test } from "./facts.js";
import { kindsOf, type Kind } from "./kinds.js";
import type { TypeSolver, TypeVariable } from "./type-variable.js";

/** What is known of an expression. */
export interface Term {
  readonly type: TypeVariable;
  /** The slots whose values it passes on, much as they are. */
  readonly slots: readonly Slot[];
  /** Values that it takes whatever the rows are. */
  readonly constants?: readonly Constant[];
  /** It is a text literal, which may yet be read as a date. */
  readonly isLiteral?: boolean;
  /** It is its slots' moment cut down to such a period. */
  readonly grain?: Grain;
  /** It is the year of its slots' moment, as a number. */
  readonly isYear?: boolean;
  /** It is a moment, written in this format. */
  readonly format?: string;
  /** It is these texts, one after another. */
  readonly pieces?: readonly Term[];
  /** It is a hash of these. */
  readonly hashed?: readonly Term[];
  /** It is a count of rows. */
  readonly isCount?: boolean;
  /** Of a condition on such a count: the fewest rows that make it true. */
  readonly leastCount?: number;
  /** It is the part of its slots' text from this position on, counted from 1. Zero stands for the last part. */
  readonly start?: number;
  /** It is the length of these slots' text. */
  readonly lengthOf?: readonly Slot[];
  /** The fields of a struct that the SQL builds. */
  readonly row?: Relation;
  /** The elements of an array that the SQL builds. */
  readonly element?: Term;
  /** Of a condition: tests that together make it true, and tests that make it false. */
  readonly holds?: readonly Test[];
  readonly fails?: readonly Test[];
  /** Of a CASE: what makes it give each of its constants. */
  readonly cases?: readonly { readonly value: Constant; readonly tests: readonly Test[] }[];
}

export interface Column {
  readonly name: string;
  readonly term: Term;
  /** It can be named, but is no part of `*`. */
  readonly isHidden?: boolean;
}

/** All the fields of a row that nobody described. Naming one is what makes it exist. */
export interface Opening {
  readonly of: Term;
  /** Folded names. */
  readonly except: readonly string[];
  /** The row is an array's element with an alias, and so may well be no struct. */
  readonly isDoubtful?: boolean;
}

export type Item = Column | Opening;

/** The rows of a table or a query. */
export interface Relation {
  readonly items: readonly Item[];
  /** What a row has passed on its way here, the latest filters first. */
  readonly tests: readonly Test[];
  /** Set where each row is one value: of UNNEST, SELECT AS STRUCT or SELECT AS VALUE. */
  readonly value?: Term;
  /** The outside table that has one row for each of these. */
  readonly rowsOf?: Slot;
  /** Some of that table's rows are left out. */
  readonly isFiltered?: boolean;
}

export const isColumn = (item: Item): item is Column => "term" in item;
export const isOpening = (item: Item): item is Opening => "of" in item;
export const isHidden = (item: Item): boolean => isColumn(item) && item.isHidden === true;

/** The fields of a struct that the SQL builds. */
export const columnsIn = ({ row }: Term): Term[] | undefined => row?.items.filter(isColumn).map(({ term }) => term);

/** What two values must share to be equal, if they are made of several. */
export const partsIn = (term: Term): readonly Term[] | undefined => columnsIn(term) ?? term.hashed ?? term.pieces;

/** Unions of unions would otherwise make these lists grow without bound. */
const MOST_ALTERNATIVES = 64;
const MOST_TESTS = 200;

const distinct = <T>(items: readonly T[], most: number): T[] => [...new Set(items)].slice(0, most);

export const allTests = (...lists: readonly (readonly Test[] | undefined)[]): Test[] =>
  distinct(
    lists.flatMap((tests) => tests ?? []),
    MOST_TESTS,
  );

interface ItemIndex {
  /** The first of each folded name. */
  readonly columns: ReadonlyMap<string, Column>;
  readonly openings: readonly Opening[];
}

/** A table may have thousands of columns, and a query may name them all. */
const indexes = new WeakMap<readonly Item[], ItemIndex>();

function indexOf(items: readonly Item[]): ItemIndex {
  const index = indexes.get(items) ?? {
    columns: new Map(
      items
        .filter(isColumn)
        .map((column) => [fold(column.name), column] as const)
        .reverse(),
    ),
    openings: items.filter(isOpening),
  };
  indexes.set(items, index);
  return index;
}

export function findColumn(items: readonly Item[] | undefined, name: string): Column | undefined {
  return items && indexOf(items).columns.get(fold(name));
}

export function openingsFor(items: readonly Item[] | undefined, name: string): Opening[] {
  const openings = items ? indexOf(items).openings : [];
  return openings.filter(({ of, except }) => of.type.may("STRUCT") && !except.includes(fold(name)));
}

/** Builds terms, and takes them apart. */
export class Terms {
  /** A name could have belonged to several tables, and was given to none. */
  hasDoubts = false;
  /** Each `*` with an EXCEPT, which needs a column to be left. */
  readonly partialStars: Opening[] = [];

  constructor(
    readonly types: TypeSolver,
    /** Whether a name that could belong to several tables is given to the likeliest. */
    private readonly settlesDoubts: boolean,
  ) {}

  unknown(): Term {
    return { type: this.types.fresh(), slots: [] };
  }

  of(kind: Kind, known: Partial<Term> = {}): Term {
    return { slots: [], ...known, type: this.types.fresh(kindsOf(kind)) };
  }

  /** A value that is one of these. */
  either(terms: readonly Term[]): Term {
    const [first] = terms;
    if (terms.length <= 1) return first ? { ...first, isLiteral: false } : this.unknown();
    const type = this.types.fresh();
    for (const term of terms) term.type.flowInto(type);
    // Only beside a date is a text literal a date.
    if (terms.every(({ isLiteral }) => isLiteral)) type.restrict(kindsOf("STRING"));
    const slots = distinct(
      terms.flatMap((term) => term.slots),
      MOST_ALTERNATIVES,
    );
    const constants = slots.length > 0 ? [] : terms.flatMap((term) => term.constants ?? []);
    const elements = terms.flatMap(({ element }) => element ?? []);
    const { grain, isYear, format, pieces, hashed, start, holds, fails } =
      terms.find((term) => term.slots.length > 0 || term.pieces) ?? first ?? {};
    return {
      ...{ type, slots, grain, isYear, format, pieces, hashed, start, holds, fails },
      constants: constants.length > 0 ? distinct(constants, MOST_ALTERNATIVES) : undefined,
      row: terms.find(({ row }) => row)?.row,
      element: elements.length > 0 ? this.either(elements) : undefined,
      cases: terms.flatMap(({ cases }) => cases ?? []).slice(0, MOST_ALTERNATIVES),
    };
  }

  array(element: Term): Term {
    return { type: this.types.array(element.type), slots: [], element };
  }

  /** A relation's row as one value. */
  struct(row: Relation): Term {
    if (row.value) return row.value;
    const items = row.items.filter((item) => !isHidden(item));
    const fields = items.filter(isColumn).map(({ name, term }) => ({ name, type: term.type }));
    return { type: this.types.struct(fields, fields.length === items.length), slots: [], row: { items, tests: [] } };
  }

  /** The fields of a struct, as the columns of a relation. */
  fieldsOf(term: Term, isDoubtful = false): readonly Item[] {
    return term.row?.items ?? [{ of: term, except: [], isDoubtful }];
  }

  field(term: Term, name: string, mention?: Mention): Term {
    if (term.row) return this.column(term.row.items, name, mention) ?? this.unknown();
    if (term.element) return this.array(this.field(term.element, name, mention));
    const isJson = term.type.is("JSON");
    const owners = term.type.is("ARRAY") ? term.slots.map((slot) => slot.anyElement()) : term.slots;
    const slots = owners.map((slot) => slot.field(name));
    if (mention) for (const slot of slots) slot.mentions.push(mention);
    if (isJson) return this.of("JSON", { slots });
    if (term.type.is("ARRAY")) return this.array({ type: term.type.element().field(name), slots });
    term.type.restrict(kindsOf("STRUCT", "JSON", "ARRAY"));
    return { type: term.type.field(name), slots };
  }

  element(array: Term): Term {
    if (array.element) return array.element;
    if (array.type.is("JSON")) return this.of("JSON", { slots: array.slots.map((slot) => slot.anyElement()) });
    array.type.restrict(kindsOf("ARRAY"));
    return { type: array.type.element(), slots: array.slots.map((slot) => slot.anyElement()) };
  }

  /** The column of that name among the items, which an opening makes up if need be. */
  column(items: readonly Item[], name: string, mention?: Mention): Term | undefined {
    return findColumn(items, name)?.term ?? this.claim(openingsFor(items, name), name, mention);
  }

  /** Gives the name to the opening that is known to have it, or else to the likeliest. */
  claim(openings: readonly Opening[], name: string, mention?: Mention): Term | undefined {
    const known = openings.find(({ of }) => of.type.hasField(name));
    const incomplete = openings.filter(({ of }) => !of.type.group.isComplete);
    if (!known && incomplete.length > 1 && !this.settlesDoubts) {
      this.hasDoubts = true;
      return this.unknown();
    }
    const owner = known ?? incomplete.find((opening) => isNamedAfter(name, opening)) ?? incomplete[0] ?? openings[0];
    return owner && this.field(owner.of, name, mention);
  }
}

/** `customer_name` is likelier a column of `customers` than of `orders`. */
function isNamedAfter(column: string, { of }: Opening): boolean {
  const [word = ""] = fold(column).split("_");
  return word.length > 2 && of.slots.some(({ name }) => fold(name).includes(word));
}

export const mentionOf = (sql: Sql, { range }: Pick<Mention, "range">): Mention => ({ sql, range });
