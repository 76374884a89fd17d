// What a token of a file's JavaScript stands for, read without running it: a config key, or the name of an action.

import type { Key, Keys } from "../../base/validate.js";
import { writtenTarget, type Action } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import type { Token } from "../sqlx/javascript.js";
import { keyBefore, openBracketsAt, valueOf } from "../sqlx/regions.js";
import { CONFIG_KEYS, TEST_CONFIG, type ConfigKey } from "./config-keys.js";

/** The keys that the object around the token at `index` of a config block may have, if they are fixed. */
export function keysAround(tokens: readonly Token[], index: number): Keys | undefined {
  let keys: Keys | undefined = topKeys(tokens);
  for (const { bracket, owner } of openBracketsAt(tokens, index)) {
    if (bracket === "(") return undefined;
    if (owner !== undefined) keys = findKey(keys, owner)?.shape.keys;
  }
  return keys;
}

export function findKey(keys: Keys | undefined, spelling: string): Key | undefined {
  return Object.entries(keys ?? {}).find(([name, { alias }]) => name === spelling || alias === spelling)?.[1];
}

/** Whether a key, rather than a value, would stand at `index`. */
export function isKeyPosition(tokens: readonly Token[], index: number): boolean {
  const inObject = (openBracketsAt(tokens, index).at(-1)?.bracket ?? "{") === "{";
  return inObject && ["{", ",", undefined].includes(tokens[index - 1]?.text);
}

/** Those that the config's type takes, or all while it has none. */
function topKeys(tokens: readonly Token[]): Keys {
  const written = tokens.find(
    (token, at) =>
      token.kind === "string" && keyBefore(tokens, at) === "type" && openBracketsAt(tokens, at).length === 0,
  );
  const type = written && valueOf(written);
  if (type === "test") return { ...TEST_CONFIG.keys, type: CONFIG_KEYS.type };
  const all = Object.entries<ConfigKey>(CONFIG_KEYS);
  const fitting = all.filter(([, { on }]) => on.some((taker) => taker === type));
  return Object.fromEntries(fitting.length > 0 ? fitting : all);
}

const NAMING_CALLS = new Set(["ref", "resolve", "dependencies"]);
const NAMING_KEYS = new Set(["dependencies", "dependencyTargets", "to", "sameAs", "input"]);
const DATASET_KEYS = new Set(["schema", "dataset"]);

/** A place where a string names an action. */
export interface RefSlot {
  /** The string is the action's dataset, not its name. */
  readonly isDataset: boolean;
  readonly dataset?: string;
  /** A config spells a dataset with a dot, and a call with an argument of its own. */
  readonly isCall: boolean;
}

const CONFIG_SLOT: RefSlot = { isDataset: false, isCall: false };

/** What the string at `index` names, if it is in a ref or in a config key that takes an action. */
export function refSlotAt(tokens: readonly Token[], index: number): RefSlot | undefined {
  const open = openBracketsAt(tokens, index);
  const inner = open.at(-1);
  const key = keyBefore(tokens, index) ?? "";
  const isTest = tokens.some((token, at) => keyBefore(tokens, at) === "type" && valueOf(token) === "test");
  if (NAMING_KEYS.has(key) || (key === "dataset" && isTest && !inner)) return CONFIG_SLOT;

  const named = open.findLast(({ owner }) => owner !== undefined);
  const isCall = named?.bracket === "(";
  if (!inner || !(isCall ? NAMING_CALLS : NAMING_KEYS).has(named?.owner ?? "")) return undefined;
  if (inner.bracket === "{") {
    if (key !== "name" && !DATASET_KEYS.has(key)) return undefined;
    return { isDataset: key !== "name", dataset: datasetBeside(tokens, index), isCall };
  }
  if (!isCall || named.owner === "dependencies") return CONFIG_SLOT;
  const isLast = tokens[index + 1]?.text !== "," || tokens[index + 2]?.kind !== "string";
  return { isDataset: !isLast, dataset: inner.strings.at(-1), isCall };
}

/** The dataset that the object around `index` gives. */
function datasetBeside(tokens: readonly Token[], index: number): string | undefined {
  const start = tokens.findLastIndex(({ text }, at) => at < index && text === "{");
  for (let at = start; at < tokens.length && tokens[at]?.text !== "}"; at++) {
    const token = tokens[at];
    if (token?.kind === "string" && DATASET_KEYS.has(keyBefore(tokens, at) ?? "")) return valueOf(token);
  }
  return undefined;
}

/** The actions that the token at `index` may name. */
export function actionsNamedAt(graph: Graph, tokens: readonly Token[], index: number): Action[] {
  const token = tokens[index];
  const isInput = tokens[index + 1]?.text === ":" && openBracketsAt(tokens, index).at(-1)?.owner === "partitionInputs";
  const slot = isInput ? CONFIG_SLOT : token?.kind === "string" ? refSlotAt(tokens, index) : undefined;
  if (!token || !slot || slot.isDataset) return [];
  const [name, dataset = slot.dataset] = slot.isCall ? [valueOf(token)] : valueOf(token).split(".").reverse();
  return graph.actions.filter((action) => {
    const target = writtenTarget(action);
    return target.name === name && (!dataset || target.dataset === dataset);
  });
}
