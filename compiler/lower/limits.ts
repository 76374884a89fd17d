import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import { descriptionProblems, labelProblems, nameProblems, type Problem } from "../googlesql/restrictions/limits.js";
import type { Action } from "../model/action.js";

/** What BigQuery would reject in the parts of a config that are sent outside SQL, where the analyser can't see them. */
export function limitProblems(action: Action): Diagnostic[] {
  const problems = [
    ...descriptionProblems("table", shortName(action.target), action.description),
    ...action.columns.flatMap(({ path, description }) => descriptionProblems("column", path.join("."), description)),
    ...loadProblems(action),
  ];
  return problems.map((problem) => ({ ...problem, code: "bigquery-rejects", severity: "error", place: action.place }));
}

function loadProblems(action: Action): Problem[] {
  if (action.kind !== "load") return [];
  const { target, source, storage } = action;
  const columns = [...source.fields.map(({ name }) => name), source.sourceFileColumn ?? ""];
  return [
    ...nameProblems("dataset", target.dataset),
    ...nameProblems("table", target.name),
    ...columns.flatMap((name) => nameProblems("column", name)),
    ...labelProblems(Object.entries(storage.labels ?? {})),
  ];
}

/** Descriptions are set last, so BigQuery would refuse one only after the table was paid for. */
export function checkLimits(action: Action): void {
  const problems = limitProblems(action);
  if (problems.length > 0) throw new UserError(problems);
}
