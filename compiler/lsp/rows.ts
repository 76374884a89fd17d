// The rows of a model or of one of its CTEs, as `sqlxc show` gives them, from the editor's unsaved text.

import type { CodeLens } from "vscode-languageserver";
import { isError, UserError } from "../base/diagnostic.js";
import type { Place } from "../base/source.js";
import { placeInSql } from "../base/sql.js";
import { fullName, shortName } from "../base/table-name.js";
import { ctesIn } from "../commands/show/cte.js";
import { formatPreview, hasRows, show } from "../commands/show/index.js";
import { definingTableOf, type Action } from "../model/action.js";
import { upstreamOf } from "../model/graph.js";
import type { WarehouseRequest } from "../warehouse/index.js";
import type { Snapshot } from "./snapshot.js";
import { diagnosticText, lineRangeOfPlace } from "./text.js";

/** The editor's own command. It sends its argument back as the request `sqlxc/rows`, and displays the answer. */
const COMMAND = "sqlxc.showRows";

export interface RowsRequest {
  readonly textDocument: { readonly uri: string };
  /** A full name. Without it, the file's first model. */
  readonly action?: string;
  readonly cte?: string;
}

const modelsIn = (snapshot: Snapshot, path: string): Action[] =>
  snapshot.actionsIn(path).filter((action) => hasRows(action) && !definingTableOf(action));

export function rowLenses(snapshot: Snapshot, path: string, uri: string): CodeLens[] {
  const models = modelsIn(snapshot, path);
  return models.flatMap((action) => {
    const lens = (place: Place | undefined, cte?: string): CodeLens[] => {
      if (place?.file !== path) return [];
      const request: RowsRequest = { textDocument: { uri }, action: fullName(action.target), cte };
      const subject = cte ?? (models.length > 1 ? action.target.name : undefined);
      const title = subject ? `Show rows of ${subject}` : "Show rows";
      return [{ range: lineRangeOfPlace(place), command: { title, command: COMMAND, arguments: [request] } }];
    };
    const query = "body" in action ? action.body.query : action.kind === "assertion" ? action.query : undefined;
    // A name means the first CTE that has it.
    const names = query ? ctesIn(query).map(({ entry }) => entry.name) : [];
    const ctes = new Map(names.toReversed().map(({ name, range }) => [name, query && placeInSql(query, range)]));
    return [...lens(action.place), ...[...ctes].toReversed().flatMap(([name, place]) => lens(place, name))];
  });
}

/** The rows as a table in plain text, or else what keeps them from being shown. */
export async function rowsText(
  { snapshot, path }: { readonly snapshot: Snapshot; readonly path: string },
  { action: name, cte }: RowsRequest,
  engine: Omit<WarehouseRequest, "settings" | "projectFolder">,
): Promise<string> {
  const { graph, settings, diagnostics } = snapshot.compilation;
  const action = modelsIn(snapshot, path).find(({ target }) => name === undefined || fullName(target) === name);
  // A mistake in a file that the rows don't come from need not be mended first.
  const files = new Set([path, ...[...upstreamOf(graph, action ? [action] : [])].map(({ place }) => place.file)]);
  const errors = diagnostics.filter(isError).filter(({ place }) => !action || !isOtherModel(place, files));
  if (errors.length > 0 || !action) return errors.map(diagnosticText).join("\n") || "This file defines no table.";
  try {
    const preview = await show({ graph, action }, { cte }, { ...engine, settings, projectFolder: snapshot.files.root });
    const title = cte ? `${cte} in ${shortName(action.target)}` : shortName(action.target);
    return [title, ...preview.notes.map(diagnosticText), ...preview.remarks, "", ...formatPreview(preview)].join("\n");
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.diagnostics.map(diagnosticText).join("\n");
  }
}

const isOtherModel = (place: Place | undefined, files: ReadonlySet<string>): boolean =>
  place !== undefined && place.file.endsWith(".sqlx") && !files.has(place.file);
