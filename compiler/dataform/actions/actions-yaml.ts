import { siteOfKey, startOf } from "../../base/diagnostic.js";
import type { SourceFile } from "../../base/source.js";
import { anything, didYouMean, isRecord, listOf, record } from "../../base/validate.js";
import type { ActionType } from "../config/config-keys.js";
import { parseYaml } from "../project/yaml.js";
import type { Problems } from "../sandbox/problems.js";
import type { Definer } from "./definer.js";

const TYPES_BY_ENTRY = new Map<string, ActionType>([
  ["table", "table"],
  ["view", "view"],
  ["incrementalTable", "incremental"],
  ["operation", "operations"],
  ["assertion", "assertion"],
  ["declaration", "declaration"],
  ["notebook", "notebook"],
  ["dataPreparation", "dataPreparation"],
  ["load", "load"],
  ["source", "source"],
]);

const ACTION_LIST = record({ actions: { shape: listOf(anything), about: "The actions, each under its type." } });

export function defineListedActions(file: SourceFile, definer: Definer, problems: Problems): void {
  const list = ACTION_LIST.read(parseYaml(file) ?? {}, {
    path: [],
    report: (problem, path) => problems.report(siteOfKey(startOf(file), path), problem),
  });
  let site = startOf(file);
  for (const entry of list?.actions ?? []) {
    const [key = "", ...otherKeys] = isRecord(entry) ? Object.keys(entry) : [];
    site = siteOfKey({ file, range: { start: site.range.end, end: site.range.end } }, [key]);
    const type = TYPES_BY_ENTRY.get(key);
    const config = isRecord(entry) ? entry[key] : undefined;
    if (!type || !isRecord(config) || otherKeys.length > 0) {
      const message = `Each entry of actions is one of ${[...TYPES_BY_ENTRY.keys()].join(", ")}, with its keys indented below it.`;
      const hint = type ? undefined : didYouMean(key, TYPES_BY_ENTRY.keys());
      problems.report(site, { code: "bad-action-entry", message, hint });
    } else if (/\.sqlx$/i.test(String(config.filename))) {
      const hint = "Remove the entry, since a .sqlx file is found by itself, or name a .sql file.";
      const message = "actions.yaml cannot name a .sqlx file.";
      problems.report(siteOfKey(site, ["filename"]), { code: "bad-action-entry", message, hint });
    } else {
      try {
        if (type === "load" || type === "source") definer.define(type, { ...config, type }, site);
        else if (type === "declaration")
          definer.define(type, config, site).proto.fileName = config.filename as string | undefined;
        else definer.defineFromFile(type, config, site);
      } catch (thrown) {
        problems.reportThrown(thrown, siteOfKey(site, ["filename"]));
      }
    }
  }
}
