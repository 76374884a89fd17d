// The globals of a project's TypeScript files. Bring them in with: /// <reference types="sqlxc/types" />

import type { CONFIG_KEYS, TABLE_TYPES } from "../dist/dataform/config/config-keys.js";
import type { WrittenFields } from "../dist/dataform/config/fields.js";
import type { WrittenReference } from "../dist/dataform/config/reference.js";
import type { Settings } from "../dist/dataform/project/settings.js";
import type { WrittenKeys } from "../dist/base/validate.js";

export type Config = WrittenKeys<typeof CONFIG_KEYS>;
export type Fields = WrittenFields;
/** A name, or an action itself, as `publish` or `declare` returned it. */
export type Reference = WrittenReference;

export interface Context {
  /** The action's quoted name. It also becomes a dependency. */
  ref(action: Reference | readonly string[], ...moreParts: string[]): string;
  /** The action's quoted name, with no dependency. */
  resolve(action: Reference | readonly string[], ...moreParts: string[]): string;
  self(): string;
  name(): string;
  schema(): string;
  database(): string;
  when(condition: unknown, ifTrue: string, ifFalse?: string): string;
  /** True while working out the SQL that adds rows to an existing incremental table. */
  incremental(): boolean;
  dependencies(actions: Reference | readonly Reference[]): "";
  tags(tags: string | readonly string[]): "";
}

export type Contextable<T> = T | ((ctx: Context) => T);
export type Statements = Contextable<string | readonly string[]>;

/** In SQL, `${action}` is a ref to it. */
export interface Action {
  getTarget(): { database?: string; schema?: string; name: string };
  config(config: Config): this;
  description(description: string): this;
  columns(columns: Config["columns"]): this;
  tags(tags: string | readonly string[]): this;
  schema(dataset: string): this;
  database(project: string): this;
}

export interface RunAction extends Action {
  dependencies(actions: Reference | readonly Reference[]): this;
  disabled(disabled?: boolean): this;
  hermetic(hermetic: boolean): this;
  setDependOnDependencyAssertions(depend: boolean): this;
}

export interface Table extends RunAction {
  type(type: (typeof TABLE_TYPES)[number]): this;
  fields(fields: Fields): this;
  query(sql: Contextable<string>): this;
  where(condition: Contextable<string>): this;
  preOps(statements: Statements): this;
  postOps(statements: Statements): this;
  bigquery(options: Config["bigquery"]): this;
  assertions(assertions: Config["assertions"]): this;
  uniqueKey(columns: readonly string[]): this;
  protected(isProtected?: boolean): this;
  materialized(materialized?: boolean): this;
}

export interface Declaration extends Action {
  assertions(assertions: Config["assertions"]): this;
}

export interface Operation extends RunAction {
  queries(statements: Statements): this;
  hasOutput(hasOutput?: boolean): this;
}

export interface Assertion extends RunAction {
  query(sql: Contextable<string>): this;
  severity(severity: "error" | "warn"): this;
}

export interface UnitTest {
  dataset(tested: Reference): this;
  /** Stops the clock at this timestamp. */
  now(timestamp: string): this;
  input(name: Reference | readonly string[], sql: string | (() => string)): this;
  expect(sql: string | (() => string)): this;
}

declare global {
  const dataform: { readonly projectConfig: Settings };
  function publish(name: string, sqlOrConfig?: Contextable<string> | Config): Table;
  function operate(name: string, sqlOrConfig?: Statements | Config): Operation;
  function assert(name: string, sqlOrConfig?: Contextable<string> | Config): Assertion;
  function declare(config: Config & { name: string }): Declaration;
  function notebook(config: Config & { filename: string }): RunAction;
  function test(name: string): UnitTest;
  /** The text of a file, from the calling file's folder. */
  function getContents(path: string): string;
}
