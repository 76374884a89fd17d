import { createHash } from "node:crypto";
import { createContext, runInContext, Script, type Context } from "node:vm";
import { ValueError } from "../../base/values.js";
import type { JavaScriptCall } from "../../googlesql/typed/expression.js";
import type { Form, Operand, Routine } from "../functions/form.js";
import { refuse, type Translator } from "../translator.js";
import { applyForm, siteOf } from "./calls.js";
import { crossesToJavaScript, fromJavaScript, toJavaScript, type Realm } from "./javascript-values.js";

const TIME_LIMIT_MS = 30_000;
const DIGEST_LENGTH = 16;

/** What passes between us and the function's own context. A promise settles before the call's script returns. */
interface Exchange {
  args: unknown[];
  outcome?: { value: unknown } | { error: string };
}

const CALL = `{
  const settle = (value) => { exchange.outcome = { value }; };
  const fail = (error) => { exchange.outcome = { error: String(error) }; };
  try {
    const value = exchange.run(...exchange.args);
    if (value instanceof Promise) value.then(settle, fail);
    else settle(value);
  } catch (error) {
    fail(error);
  }
}`;

export function javaScriptSql(translator: Translator, call: JavaScriptCall): Operand {
  const unsupported = [...call.args, call].find(({ type }) => !crossesToJavaScript(type));
  if (unsupported) refuse(translator, `${unsupported.type.kind} in a JavaScript function`, unsupported.range);
  const form: Form = (context, ...args) => context.compute(routineOf(call), args);
  const args = call.args.map((arg) => translator.expression(arg));
  return applyForm(siteOf(translator, call), form, args, call.safe ? "safe" : "plain");
}

/** Gives the failure, if there is one. */
function loadLibraries(scripts: readonly string[], context: Context): string | undefined {
  try {
    for (const code of scripts) runInContext(code, context, { timeout: TIME_LIMIT_MS });
    return undefined;
  } catch (error) {
    return `Its library could not be loaded. ${String(error)}`;
  }
}

/** The function runs in a context of its own, which has JavaScript's built-in objects and nothing of Node's. */
function routineOf({ parameters, body, libraryCode = [], safe }: JavaScriptCall): Routine {
  const source = JSON.stringify([...parameters, body]);
  return {
    name: `javascript_${createHash("sha256").update(source).update(JSON.stringify(libraryCode)).digest("hex").slice(0, DIGEST_LENGTH)}`,
    takesNull: true,
    volatile: !safe && [body, ...libraryCode].some((code) => code.includes("random")),
    prepare(argumentTypes, resultType) {
      const context = createContext(Object.create(null) as object, { microtaskMode: "afterEvaluate" });
      const realm = runInContext("({ Array, Object, Date, JSON })", context) as Realm;
      const exchange = runInContext("const exchange = {}; exchange", context) as Exchange;
      const script = new Script(
        `exchange.run ??= () => (exchange.run = new Function(...${source}))(...exchange.args); ${CALL}`,
      );
      const libraryFailure = loadLibraries(libraryCode, context);
      const outcomeOf = (args: unknown[]): Exchange["outcome"] => {
        if (libraryFailure) return { error: libraryFailure };
        Object.assign(exchange, { args, outcome: undefined });
        try {
          script.runInContext(context, { timeout: TIME_LIMIT_MS });
        } catch {
          return { error: `It ran for more than ${TIME_LIMIT_MS / 1000} seconds on one row.` };
        }
        return exchange.outcome;
      };
      return (args) => {
        const given = argumentTypes.slice(0, parameters.length);
        const outcome = outcomeOf(given.map((type, index) => toJavaScript(args[index] ?? null, type, realm)));
        if (outcome && "value" in outcome) return fromJavaScript(outcome.value, resultType);
        throw new ValueError(`A JavaScript function failed: ${outcome?.error ?? "Its promise never settled."}`);
      };
    },
  };
}
