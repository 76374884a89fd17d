import { STRING, UNKNOWN, type SqlType } from "../../base/types.js";
import { literal } from "../../googlesql/analysis/build.js";
import type { FunctionDefinition } from "../../googlesql/functions/definition.js";
import { signaturesOf, type Pattern, type Signature } from "../../googlesql/functions/signature.js";
import { accepted, ANY_KIND, includes, kindsOf, listKinds, NUMBERS, type Kinds } from "./kinds.js";
import type { Term, Terms } from "./term.js";
import { STRONG_VOTE } from "./type-variable.js";

export interface Argument {
  readonly term: Term;
  /** Of `name => value`. */
  readonly name?: string;
  /** A bare word such as MONTH, or the unit of an INTERVAL. */
  readonly keyword?: string;
}

/** A signature, with the pattern that each argument of a call has to fit. */
interface Overload {
  readonly patterns: readonly Pattern[];
  readonly wanted: readonly Kinds[];
  /** The position of the argument that names a time zone, or else -1. */
  readonly zoneAt: number;
  readonly result: Pattern;
}

const NOWHERE = { start: 0, end: 0 };

function kindsOfPattern(pattern: Pattern): Kinds {
  const { kind } = pattern;
  return kind === "T" || kind === "ANY" || kind === "KEYWORD" || kind === "STEP" ? ANY_KIND : kindsOf(kind);
}

/** Whether a bare word at this position is a keyword, and so no column. */
export function takesKeyword(definition: FunctionDefinition, position: number): boolean {
  return signaturesOf(definition).some(({ parameters }) => parameters[position]?.type.kind === "KEYWORD");
}

function overloadFor({ parameters, result }: Signature, args: readonly Argument[]): Overload | undefined {
  const repeated = parameters.findIndex(({ occurs }) => occurs === "repeated");
  const patterns = args.flatMap(({ name }, position) => {
    const index = repeated >= 0 ? Math.min(position, repeated) : position;
    return (name ? parameters.find((one) => one.name === name.toLowerCase()) : parameters[index])?.type ?? [];
  });
  if (patterns.length < args.length || args.length < parameters.filter(({ occurs }) => occurs === "once").length) {
    return undefined;
  }
  return {
    patterns,
    result,
    zoneAt: parameters.findIndex(({ name }) => name === "time_zone"),
    wanted: patterns.map((pattern) => accepted(kindsOfPattern(pattern))),
  };
}

/** A DATE has no HOUR, and the definition's own check knows that. */
function allowsKeywords({ check }: FunctionDefinition, { patterns }: Overload, args: readonly Argument[]): boolean {
  if (!check || !args.some(({ keyword }) => keyword)) return true;
  const typed = patterns.flatMap((pattern, position) => {
    const keyword = literal(args[position]?.keyword ?? "", STRING, NOWHERE);
    if (pattern.kind === "KEYWORD") return [keyword];
    if (pattern.kind === "STEP") return [literal(null, UNKNOWN, NOWHERE), keyword];
    return [literal(null, pattern as SqlType, NOWHERE)];
  });
  return check(typed) === undefined;
}

const overloadsByForm = new Map<string, readonly Overload[]>();

/** Those that take so many arguments, with these names and keywords. */
function overloadsOf(name: string, definition: FunctionDefinition, args: readonly Argument[]): readonly Overload[] {
  const form = `${name}(${args.map((argument) => `${argument.name} ${argument.keyword}`).join()})`;
  const overloads =
    overloadsByForm.get(form) ??
    signaturesOf(definition)
      .flatMap((signature) => overloadFor(signature, args) ?? [])
      .filter((overload) => allowsKeywords(definition, overload, args));
  overloadsByForm.set(form, overloads);
  return overloads;
}

/**
 * Narrows the arguments and the result to what some signature allows, now and whenever more becomes known. Where the
 * result is one of the arguments, as with COALESCE or MAX, it keeps what is known of their values.
 */
export function applySignatures(
  name: string,
  definition: FunctionDefinition,
  args: readonly Argument[],
  terms: Terms,
): Term {
  const result = terms.types.fresh();
  const fits = ({ wanted, result: pattern }: Overload): boolean =>
    (kindsOfPattern(pattern) & result.kinds) !== 0 && args.every(({ term }, at) => term.type.kinds & (wanted[at] ?? 0));
  let overloads = overloadsOf(name, definition, args).filter(fits);
  const [likeliest] = overloads;
  if (!likeliest) return terms.unknown();

  terms.types.watch([result, ...args.map(({ term }) => term.type)], () => {
    overloads = overloads.filter(fits);
    const anyOf = (kinds: (overload: Overload) => Kinds): Kinds => overloads.reduce((all, one) => all | kinds(one), 0);
    args.forEach(({ term }, position) => term.type.restrict(anyOf(({ wanted }) => wanted[position] ?? 0)));
    result.restrict(anyOf((overload) => kindsOfPattern(overload.result)));
  });

  for (const slot of args[likeliest.zoneAt]?.term.slots ?? []) slot.fixed = "UTC";
  const shared: Term[] = [];
  args.forEach(({ term }, position) => {
    const pattern = likeliest.patterns[position] ?? { kind: "ANY" };
    if (pattern.kind === "T") shared.push(term);
    else if (pattern.kind === "ARRAY" && pattern.element.kind === "T") shared.push(terms.element(term));
    else if (pattern.kind === "ARRAY") terms.element(term).type.restrict(kindsOfPattern(pattern.element));
    else voteFor(term, kindsOfPattern(pattern), name);
  });
  const common = terms.either(shared);
  const { result: pattern } = likeliest;
  if (pattern.kind === "T") return common;
  if (pattern.kind !== "ARRAY") return { type: result, slots: [] };
  if (pattern.element.kind === "T") return terms.array(common);
  const elements = overloads.map((one) => (one.result.kind === "ARRAY" ? kindsOfPattern(one.result.element) : 0));
  result.element().restrict(elements.reduce((all, kinds) => all | kinds, 0));
  return { type: result, slots: [] };
}

/** A function's first signature is its usual one. That says nothing of a number's width, and little of a date's. */
function voteFor({ type }: Term, kinds: Kinds, name: string): void {
  const [kind] = listKinds(kinds);
  if (!kind || kinds === ANY_KIND || includes(NUMBERS, kind)) return;
  type.vote(kind, kind === "DATE" || name === "CONCAT" || name.startsWith("$") ? 2 : STRONG_VOTE);
}
