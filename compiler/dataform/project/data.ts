import { diagnosticAt, UserError } from "../../base/diagnostic.js";
import { placeOf, type SourceFile } from "../../base/source.js";

/** Text pasted from a web page brings these, and no editor shows them. */
const NO_BREAK_SPACE = "\u00A0";

export function malformed(file: SourceFile, format: string, cause: string, start: number): UserError {
  const message = `${file.path} is not valid ${format}: ${cause.replace(/\.?$/, ".")}`;
  const pasted = file.text.indexOf(NO_BREAK_SPACE);
  const hint =
    pasted < 0
      ? undefined
      : `Line ${placeOf(file, { start: pasted, end: pasted }).line} holds a no-break space. Try a plain one.`;
  return new UserError([
    diagnosticAt({ file, range: { start, end: start + 1 } }, { code: "malformed-file", message, hint }),
  ]);
}

export function parseJson(file: SourceFile, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(file.text);
  } catch (error) {
    const [cause = "", position] = (error as Error).message.split(/(?: in JSON)? at position (\d+)|, (?:\.\.\.)?"/);
    throw malformed(file, "JSON", cause, Number(position ?? 0));
  }
}
