import type { PageAction } from "../../page-data.js";
import { codeBlock } from "../code.js";
import { html, type Child } from "../dom.js";
import { card } from "../parts.js";
import { project } from "../project.js";

export function sqlTab({ file, line = 1, sql }: PageAction): Child {
  const source = project.files[file];
  const place = html("code", "soft", source?.path, line > 1 && `:${line}`);
  return html(
    "div",
    "side-by-side",
    source && card("Source", place, codeBlock(source.text)),
    sql && card("Compiled", html("span", "soft", "as it runs in an empty warehouse"), codeBlock(sql)),
  );
}
