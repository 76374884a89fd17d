import { siteOfKey, type Site } from "../../base/diagnostic.js";
import { describeValue, type Problem, type Shape } from "../../base/validate.js";
import { CONFIG, type ActionType, type Options } from "../config/config-keys.js";
import { referenceFrom, type Reference } from "../config/reference.js";
import type { Settings } from "../project/settings.js";
import type { Problems } from "../sandbox/problems.js";
import { referenceMark } from "./contextable.js";

/** What a builder needs of the compile that it is part of. */
export interface Session {
  /** `dataform.projectConfig`, which project code may change as it goes. */
  readonly projectConfig: Settings;
  /** The settings as they were before any project code ran. */
  readonly settings: Settings;
  /** `dataform.actions` */
  readonly actions: Builder[];
  readonly problems: Problems;
}

/** Dataform's own record of an action: the fields that packages read and change. Targets are not yet renamed. */
export interface Proto {
  target: Reference;
  canonicalTarget: Reference;
  fileName?: string;
  tags: string[];
  disabled: boolean;
  dependencyTargets: Reference[];
  /** Set for tables only. */
  type?: string;
  preOps?: string[];
  postOps?: string[];
  queries?: string[];
}

/** Called with no argument, the methods for these keys set them to true. */
const SWITCHES: readonly (keyof Options)[] = ["disabled", "protected", "materialized", "hasOutput"];

/** Gives a class of builders a chained method for each config key, such as `.tags("daily")`. */
export function addSetters({ prototype }: { prototype: Builder }, keys: readonly (keyof Options)[]): void {
  for (const key of keys) {
    const value = function (this: Builder, given: unknown = SWITCHES.includes(key) || undefined): Builder {
      return this.config({ [key]: given });
    };
    Object.defineProperty(prototype, key, { value, writable: true, configurable: true });
  }
}

/**
 * An action while project code can still change it; its public methods are the JavaScript API's.
 * A chained method sets a config key, so both are checked alike.
 */
export abstract class Builder {
  static {
    addSetters(this, ["description", "columns", "tags", "disabled", "hermetic"]);
  }

  abstract readonly kind: ActionType;
  readonly proto: Proto;
  options: Options = {};
  jitSource?: string;

  constructor(
    readonly session: Session,
    readonly site: Site,
  ) {
    const unnamed = { name: "" };
    this.proto = {
      target: unnamed,
      canonicalTarget: unnamed,
      fileName: site.file.path,
      tags: [],
      disabled: false,
      dependencyTargets: [],
    };
  }

  config(config: unknown): this {
    this.apply(this.check(CONFIG, config) ?? {});
    return this;
  }

  setDependOnDependencyAssertions(dependOnDependencyAssertions: unknown): this {
    return this.config({ dependOnDependencyAssertions });
  }

  schema(schema: unknown): this {
    return this.move({ schema });
  }

  database(database: unknown): this {
    return this.move({ database });
  }

  dependencies(dependencies: unknown): this {
    for (const written of [dependencies].flat()) {
      const reference = referenceFrom([written]);
      if (reference) this.proto.dependencyTargets.push(reference);
      else this.report({ code: "wrong-value", message: `A dependency must be a name, not ${describeValue(written)}.` });
    }
    return this;
  }

  jitCode(code: unknown): this {
    this.jitSource = String(code);
    return this;
  }

  getTarget(): Reference {
    return { ...this.proto.target };
  }

  /** In SQL, the action stands for a ref to it. */
  toString(): string {
    return referenceMark(this.proto.target);
  }

  getFileName(): string | undefined {
    return this.proto.fileName;
  }

  /** Reports a problem at the config key `path`, or else where the action is defined. */
  report(problem: Problem, path: readonly string[] = []): void {
    this.session.problems.report(siteOfKey(this.site, path), problem);
  }

  protected check<T>(shape: Shape<T, unknown>, value: unknown): T | undefined {
    return shape.read(value, { path: [], report: (problem, path) => this.report(problem, path) });
  }

  protected apply(given: Options): void {
    const { proto } = this;
    const { name, schema, database, location } = Object.assign(this.options, given, given.bigquery);
    if ((given.name ?? given.schema ?? given.database ?? given.location) !== undefined) {
      const written = {
        name: name ?? "",
        schema: schema ?? (this.kind === "notebook" ? location : undefined),
        database,
      };
      proto.target = this.withDefaults(written, this.session.projectConfig);
      proto.canonicalTarget = this.withDefaults(written, this.session.settings);
    }
    if (given.filename) proto.fileName = given.filename;
    if (given.disabled !== undefined) proto.disabled = given.disabled;
    for (const tag of given.tags ?? []) if (!proto.tags.includes(tag)) proto.tags.push(tag);
    for (const dependency of given.dependencies ?? []) proto.dependencyTargets.push(dependency);
  }

  protected withDefaults({ database, schema, name }: Reference, settings: Settings): Reference {
    const defaultSchema = (this.kind === "assertion" && settings.assertionSchema) || settings.defaultSchema;
    return { database: database || settings.defaultDatabase || "", schema: schema || defaultSchema || "", name };
  }

  /** As in Dataform, a chained move leaves the canonical target where it was. */
  private move(config: unknown): this {
    const parts = this.check(CONFIG, config);
    Object.assign(this.options, parts);
    this.proto.target = this.withDefaults({ ...this.proto.target, ...parts }, this.session.projectConfig);
    return this;
  }
}
