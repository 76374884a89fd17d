// The user's JavaScript functions. They run in a process of their own (sandbox.ts), as V8 ends a whole process when its
// memory is full, and they get their rows in batches. DuckDB waits for a routine without letting our event loop turn, so
// a thread (relay.ts) talks to that process for us, and wakes us with its answer or with the news of its end.

import { createHash } from "node:crypto";
import type { JavaScriptCall } from "../../googlesql/typed/expression.js";
import { applyForm, routineCall, siteOf } from "../expressions/calls.js";
import type { BatchRoutine, Form, Operand } from "../functions/form.js";
import { refuse, type Translator } from "../translator.js";
import { runInSandbox } from "./client.js";
import { crossesToJavaScript } from "./values.js";

const DIGEST_LENGTH = 16;

export function javaScriptSql(translator: Translator, call: JavaScriptCall): Operand {
  const unsupported = [...call.args, call].find(({ type }) => !crossesToJavaScript(type));
  if (unsupported) refuse(translator, `${unsupported.type.kind} in a JavaScript function`, unsupported.range);
  const form: Form = (_, ...args) => routineCall(translator, routineOf(call), args, call.type);
  const args = call.args.map((arg) => translator.expression(arg));
  return applyForm(siteOf(translator, call), form, args, call.safe ? "safe" : "plain");
}

function routineOf({ parameters, body, libraryCode = [], safe }: JavaScriptCall): BatchRoutine {
  const code = { parameters, body, libraryCode, safe: Boolean(safe) };
  return {
    name: `javascript_${createHash("sha256").update(JSON.stringify(code)).digest("hex").slice(0, DIGEST_LENGTH)}`,
    volatile: !safe && [body, ...libraryCode].some((text) => text.includes("random")),
    prepareBatch(argumentTypes, resultType) {
      const definition = { ...code, argumentTypes, resultType };
      return (columns) => runInSandbox(definition, columns);
    },
  };
}
