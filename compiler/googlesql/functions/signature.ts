import { getOrAdd } from "../../base/maps.js";
import { SCALAR_KINDS, type ScalarType } from "../../base/types.js";
import type { FunctionDefinition } from "./definition.js";

/** A type as a signature spells it: see `FunctionDefinition`. */
export type Pattern =
  | ScalarType
  | { readonly kind: "T" | "ANY" | "KEYWORD" | "STEP" }
  | { readonly kind: "ARRAY" | "RANGE"; readonly element: Pattern }
  | { readonly kind: "STRUCT"; readonly fields: readonly { readonly name: string; readonly type: Pattern }[] };

export interface Parameter {
  readonly name: string;
  readonly type: Pattern;
  readonly occurs: "once" | "optional" | "repeated";
  /** A call may give it by name. */
  readonly nameable: boolean;
  /** The text of the value that it has when left out. */
  readonly default?: string | null;
}

export interface Signature {
  readonly text: string;
  readonly parameters: readonly Parameter[];
  readonly result: Pattern;
}

const TOKEN = /'[^']*'|\.\.\.|=>|->|-?\d[\w.+-]*|\w+|\S/g;
const WORDS: ReadonlySet<string> = new Set([...SCALAR_KINDS, "T", "ANY", "KEYWORD", "STEP"]);

const signaturesByDefinition = new WeakMap<FunctionDefinition, readonly Signature[]>();

/** Read on first use: a query calls few of the several hundred functions. */
export function signaturesOf(definition: FunctionDefinition): readonly Signature[] {
  const read = (text: string): Signature => new SignatureReader(text).signature();
  return getOrAdd(signaturesByDefinition, definition, () => definition.signatures.map(read));
}

class SignatureReader {
  private readonly tokens: string[];

  constructor(private readonly text: string) {
    this.tokens = text.match(TOKEN) ?? [];
  }

  signature(): Signature {
    this.expect("(");
    const parameters = this.list(")", () => this.parameter());
    this.expect("->");
    const result = this.pattern();
    if (this.tokens.length > 0) this.fail();
    return { text: this.text, parameters, result };
  }

  private parameter(): Parameter {
    const repeated = this.accept("...");
    const name = this.next();
    const optional = this.accept("?");
    const nameable = this.accept("=>");
    const type = this.pattern();
    if (!this.accept("=")) {
      return { name, type, nameable, occurs: repeated ? "repeated" : optional ? "optional" : "once" };
    }
    const written = this.next();
    const text = written === "NULL" ? null : written.replace(/^'|'$/g, "");
    return { name, type, nameable, occurs: "optional", default: text };
  }

  private pattern(): Pattern {
    const kind = this.next();
    if (WORDS.has(kind)) return { kind } as Pattern;
    this.expect("<");
    if (kind === "STRUCT") return { kind, fields: this.list(">", () => this.field()) };
    if (kind !== "ARRAY" && kind !== "RANGE") this.fail();
    const element = this.pattern();
    this.expect(">");
    return { kind, element };
  }

  private field(): { name: string; type: Pattern } {
    const isNamed = /^\w/.test(this.tokens[1] ?? "");
    return { name: isNamed ? this.next() : "", type: this.pattern() };
  }

  private list<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.accept(closer)) {
      if (items.length > 0) this.expect(",");
      items.push(item());
    }
    return items;
  }

  private next(): string {
    return this.tokens.shift() ?? this.fail();
  }

  private accept(token: string): boolean {
    if (this.tokens[0] !== token) return false;
    this.tokens.shift();
    return true;
  }

  private expect(token: string): void {
    if (!this.accept(token)) this.fail();
  }

  private fail(): never {
    throw new Error(`Malformed signature: ${this.text}`);
  }
}
