import { UserError } from "../../base/diagnostic.js";
import { MOST_ROW_BYTES, type InputFile } from "../reader.js";

/** The text of one record, and the line on which it starts. */
export interface RecordText {
  readonly text: string;
  readonly line: number;
}

/**
 * Cuts a file that is one JSON array into the texts of its elements, without holding it whole. It follows only strings
 * and brackets; whether an element is valid is for the parser to say.
 */
export async function* elementsOf(pieces: AsyncIterable<string>, file: InputFile): AsyncGenerator<RecordText> {
  let [line, depth] = [1, 0];
  let [isInString, isEscaped, isClosed, hasComma] = [false, false, false, false];
  let element: { text: string; line: number } | undefined;
  const broken = (message: string, at = line): UserError =>
    new UserError({
      code: "bad-row",
      message,
      hint: "The file must be one array of objects, or have one object on each line. It may have been cut short.",
      place: { file: file.shown, line: at },
    });
  for await (const piece of pieces) {
    let start = 0;
    for (let at = 0; at < piece.length; at++) {
      const character = piece.charAt(at);
      if (character === "\n") line++;
      if (isInString) {
        isInString = isEscaped || character !== '"';
        isEscaped = !isEscaped && character === "\\";
      } else if (character <= " ") continue;
      else if (isClosed) throw broken("More text follows the end of the JSON array.");
      else if (depth === 0) depth = 1;
      else if (depth === 1 && (character === "," || character === "]")) {
        if (element) yield { text: element.text + piece.slice(start, at), line: element.line };
        else if (hasComma || character === ",") throw broken("The JSON array has a comma too many.");
        [element, hasComma, isClosed] = [undefined, true, character === "]"];
      } else {
        if (!element) [element, start] = [{ text: "", line }, at];
        if (character === '"') isInString = true;
        else if (character === "{" || character === "[") depth++;
        else if (depth > 1 && (character === "}" || character === "]")) depth--;
      }
    }
    if (element && (element.text += piece.slice(start)).length > MOST_ROW_BYTES)
      throw broken(`The record is longer than ${MOST_ROW_BYTES / 2 ** 20} MB.`, element.line);
  }
  if (!isClosed) throw broken("The JSON array is never closed.", element?.line);
}
