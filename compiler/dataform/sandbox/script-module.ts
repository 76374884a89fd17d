import type * as Sucrase from "sucrase";
import { UserError } from "../../base/diagnostic.js";
import { diagnosticAt } from "../../base/site.js";
import type { SourceFile } from "../../base/source.js";
import { compileScript, GeneratedCode, type Compiled } from "./script.js";
import { MODULE_PARAMETERS } from "./sqlx-module.js";

/** Dataform runs a module inside a block, where it may declare these names again. */
const REDECLARES_PARAMETER = /\b(?:const|let)\s+(?:exports|require|module|__filename|__dirname)\b/;

/** Compiles a CommonJS or TypeScript module. It is not strict, since older projects assign undeclared variables. */
export function compileModule(file: SourceFile): Compiled {
  const [open, close] = REDECLARES_PARAMETER.test(file.text) ? ["{{", "}}"] : ["{", "}"];
  const code = new GeneratedCode(file).glue(`(function(${MODULE_PARAMETERS})${open}\n`);
  if (file.path.endsWith(".ts")) code.translation(withoutTypes(file));
  else code.glue(file.text.startsWith("#!") ? "//" : "").copy({ start: 0, end: file.text.length });
  return compileScript(code.glue(`\n${close})`));
}

function withoutTypes(file: SourceFile): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only by projects that hold TypeScript
  const { transform } = require("sucrase") as typeof Sucrase;
  try {
    return transform(file.text, { transforms: ["typescript", "imports"], disableESTransforms: true }).code;
  } catch (error) {
    const { message, pos: start = 0 } = error as Error & { pos?: number };
    const problem = {
      code: "javascript-syntax",
      message: `This is not valid TypeScript: ${message.replace(/\.? \(\d+:\d+\)$/, "")}.`,
    };
    throw new UserError([diagnosticAt({ file, range: { start, end: start + 1 } }, problem)]);
  }
}
