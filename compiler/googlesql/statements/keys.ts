// Keys are only recorded, for INFORMATION_SCHEMA. They are not checked, as a fixture does not show its table's keys.
import { fold } from "../analysis/names.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Context } from "./context.js";
import type { TableKey } from "./definitions.js";
import { tableNameOf } from "./names.js";

export const PRIMARY = "pk$";

export function withoutKey(keys: readonly TableKey[], name = PRIMARY): TableKey[] {
  return keys.filter((key) => key.name !== name);
}

/** The new key replaces any that has its name. */
export function withKey(keys: readonly TableKey[], key: syntax.KeyDefinition, { catalog }: Context): TableKey[] {
  const { columns, references } = key;
  if (!references) return [...withoutKey(keys), { name: PRIMARY, columns }];
  const table = tableNameOf(catalog.complete(references.table));
  const primary = catalog.objects.shape?.(table)?.details?.keys?.find(({ name }) => name === PRIMARY);
  const positions = references.columns.map((column) => (primary?.columns ?? []).map(fold).indexOf(fold(column)) + 1);
  const name = key.name ?? freeName(keys);
  const target = { table, columns: references.columns, positions: positions.includes(0) ? undefined : positions };
  return [...withoutKey(keys, name), { name, columns, references: target }];
}

export function freeName(keys: readonly TableKey[]): string {
  let count = 1;
  while (keys.some(({ name }) => name === `fk$${count}`)) count++;
  return `fk$${count}`;
}
