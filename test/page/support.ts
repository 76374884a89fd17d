import { readFileSync } from "node:fs";
import { compileProject } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { writePage } from "../../compiler/page/write.js";

/** Writes the page of the project in `folder`, in this process. */
export async function pageOf(folder, options: Record<string, unknown> = {}) {
  const compilation = compileProject(diskFiles(folder), options);
  const { settings } = compilation;
  const { path, data } = await writePage(compilation, { ...options, settings, projectFolder: folder });
  const action = (name) => data.actions.find((one) => one.name === name)!;
  const statuses = Object.fromEntries(data.actions.map(({ name, outcome }) => [name, outcome?.status]));
  return { path, data, action, statuses, html: readFileSync(path, "utf8") };
}

export const table = (query, config = "") => `config { type: "table", ${config} }\n${query}`;
