import { createHash } from "node:crypto";
import type { SqlType } from "../../base/types.js";
import type { JavaScriptCall } from "../../googlesql/typed/expression.js";
import { applyForm, routineCall, siteOf } from "./calls.js";
import type { Form, JavaScriptRoutine, Operand } from "../functions/form.js";
import { refuse, type Translator } from "../translator.js";

const DIGEST_LENGTH = 16;

/** Whether BigQuery says how the type is written in JavaScript. */
function crossesToJavaScript(type: SqlType): boolean {
  if (type.kind === "ARRAY") return crossesToJavaScript(type.element);
  if (type.kind === "STRUCT") return type.fields.every((field) => crossesToJavaScript(field.type));
  return !["TIME", "DATETIME", "INTERVAL", "RANGE", "GEOGRAPHY"].includes(type.kind);
}

export function javaScriptSql(translator: Translator, call: JavaScriptCall): Operand {
  const unsupported = [...call.args, call].find(({ type }) => !crossesToJavaScript(type));
  if (unsupported) refuse(translator, `${unsupported.type.kind} in a JavaScript function`, unsupported.range);
  const form: Form = (_, ...args) => routineCall(translator, routineOf(call), args, call.type);
  const args = call.args.map((arg) => translator.expression(arg));
  return applyForm(siteOf(translator, call), form, args, call.safe ? "safe" : "plain");
}

function routineOf({ parameters, body, libraryCode = [], safe }: JavaScriptCall): JavaScriptRoutine {
  const code = { parameters, body, libraryCode, safe: Boolean(safe) };
  return {
    name: `javascript_${createHash("sha256").update(JSON.stringify(code)).digest("hex").slice(0, DIGEST_LENGTH)}`,
    volatile: !safe && [body, ...libraryCode].some((text) => text.includes("random")),
    code,
  };
}
