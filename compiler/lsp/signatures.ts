// What the call around the cursor takes. It is found from tokens alone, since a call that is being typed has no tree.

import type { SignatureHelp } from "vscode-languageserver";
import type { Range } from "../base/source.js";
import { regionAt, tokensIn, withoutJavaScript } from "../dataform/sqlx/regions.js";
import { EXTRACT_PARTS, INTERVAL_PARTS, TRUNC_PARTS } from "../googlesql/functions/date-time/parts.js";
import { FUNCTIONS } from "../googlesql/functions/index.js";
import { tokenize, type Token } from "../googlesql/syntax/index.js";
import type { Cursor } from "./text.js";

/** A bracket that is open. */
interface Call {
  /** The dotted name before it, in upper case and without `SAFE.`. */
  readonly name: string;
  /** How many arguments come before the current one. */
  position: number;
  /** The tokens of the current argument so far, without those in brackets. */
  argument: Token[];
}

/** The tokens of the SQL before the cursor, which may be in a JavaScript string. */
function tokensBefore(cursor: Cursor): Token[] {
  const { file, offset } = cursor;
  const region = regionAt(cursor);
  if (!region) return tokenize(withoutJavaScript(file).slice(0, offset));
  const texts = tokensIn(file, region).filter(
    ({ kind, start }) => (kind === "string" || kind === "template") && start < offset,
  );
  if ((texts.at(-1)?.end ?? 0) < offset) return [];
  const own = texts.slice(texts.findLastIndex(({ text }) => !text.startsWith("}")));
  return tokenize(
    own.map(({ start, end }) => file.text.slice(start + 1, Math.min(end, offset)).replace(/\$\{$/, "")).join("x"),
  );
}

/** Outermost first, after one that stands for the statement. */
function openCalls(tokens: readonly Token[]): Call[] {
  let open: Call[] = [{ name: "", position: 0, argument: [] }];
  for (const token of tokens.filter(({ kind }) => kind !== "end")) {
    const call = open.at(-1) as Call;
    if (token.key === "(" || token.key === "[") {
      const [family, dot, name] = [-3, -2, -1].map((at) => call.argument.at(at)?.text.toUpperCase());
      const dotted = dot === "." && family !== "SAFE" ? `${family}.${name}` : name;
      open.push({ name: (token.key === "(" && dotted) || "", position: 0, argument: [] });
    } else if (token.key === ";") {
      open = [{ name: "", position: 0, argument: [] }];
    } else if (token.key === ",") {
      [call.position, call.argument] = [call.position + 1, []];
    } else {
      if ((token.key === ")" || token.key === "]") && open.length > 1) open.pop();
      open.at(-1)?.argument.push(token);
    }
  }
  return open;
}

/** Where each parameter stands in a signature. */
function parametersIn(signature: string): Range[] {
  const list = signature.slice(0, signature.lastIndexOf(") ->"));
  return [...list.matchAll(/(?<=^\(|, )(?:'[^']*'|<[^=]*?>|[^,])+/g)].map(({ 0: text, index }) => ({
    start: index,
    end: index + text.length,
  }));
}

export function signatureHelp(cursor: Cursor): SignatureHelp | undefined {
  const call = openCalls(tokensBefore(cursor)).findLast(({ name }) => FUNCTIONS.has(name));
  const definition = call && FUNCTIONS.get(call.name);
  if (!definition) return undefined;
  const { name, position } = call;
  const signatures = definition.signatures.map((signature) => {
    const parameters = parametersIn(signature);
    const repeats = signature.includes("...");
    return {
      label: name + signature,
      documentation: definition.summary,
      parameters: parameters.map(({ start, end }) => ({
        label: [name.length + start, name.length + end] as [number, number],
      })),
      activeParameter: repeats ? Math.min(position, parameters.length - 1) : position,
    };
  });
  const fitting = signatures.findIndex(({ parameters, activeParameter }) => activeParameter < parameters.length);
  const activeSignature = Math.max(0, fitting);
  return { signatures, activeSignature, activeParameter: signatures[activeSignature]?.activeParameter };
}

/** The date parts that can stand at the cursor, if nothing else can. The cursor is at the start of a word. */
export function datePartsAt(cursor: Cursor): readonly string[] | undefined {
  const { name, position, argument } = openCalls(tokensBefore(cursor)).at(-1) as Call;
  const interval = argument.findLastIndex(({ key }) => key === "INTERVAL");
  const amount = interval < 0 ? [] : argument.slice(interval + 1);
  const followsAmount = amount.length > 0 && (amount.at(-1)?.kind !== "symbol" || amount.at(-1)?.key === ")");
  if (followsAmount && !amount.slice(1).some(({ key }) => INTERVAL_PARTS.includes(key))) return INTERVAL_PARTS;
  if (argument.length > 0) return undefined;
  if (name === "EXTRACT") return EXTRACT_PARTS.TIMESTAMP;
  const takesPart = FUNCTIONS.get(name)?.signatures.some((signature) => {
    const { start = 0, end = 0 } = parametersIn(signature)[position] ?? {};
    return /^part\?? KEYWORD/.test(signature.slice(start, end));
  });
  const type = /^(DATE|TIME|DATETIME|TIMESTAMP)_/.exec(name)?.[1] as keyof typeof TRUNC_PARTS | undefined;
  return takesPart ? TRUNC_PARTS[type ?? "DATE"] : undefined;
}
