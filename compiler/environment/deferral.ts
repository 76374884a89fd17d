// How an environment reaches the one that it defers to. If both keep their tables in one warehouse, the other's are read
// by their own names, and a boundary keeps writes off them. If the other has a local file of its own, that file is only
// read, and its tables are given a project of their own, since the two files may use the same names.

import { UserError, type Diagnostic } from "../base/diagnostic.js";
import type { Place } from "../base/source.js";
import { fullName, shortName, withDefaultProject, type TableName } from "../base/table-name.js";
import type { Settings } from "../dataform/project/settings.js";
import { partsOf, tableNameOf } from "../googlesql/statements/names.js";
import type { ScriptEffects } from "../googlesql/statements/script-effects.js";
import type { Statement } from "../googlesql/syntax/tree/index.js";
import type { Action } from "../model/action.js";
import type { OtherEnvironment } from "../model/environment.js";
import { outOfScopeWrites, type OutOfScopeWrite, type WriteScope } from "./write-scope.js";

export interface Deferral {
  readonly other: OtherEnvironment;
  /** The other's file, if it is not this warehouse's. */
  readonly otherFile?: string;
  /** What this warehouse calls a table of the other's. */
  nameHere(nameThere: TableName): TableName;
  /** Absent if no statement here could write to the other. It has the project compiled for the other. */
  boundary(): Boundary | undefined;
}

export function inOneWarehouse(other: OtherEnvironment, settings: Settings): Deferral {
  return { other, nameHere: (name) => name, boundary: () => new Boundary(settings, other) };
}

export function inAnotherFile(other: OtherEnvironment, otherFile: string): Deferral {
  const nameHere = ({ project = other.defaultProject, dataset, name }: TableName): TableName => ({
    project: `${other.name}:${project ?? "default"}`,
    dataset,
    name,
  });
  return { other, otherFile, nameHere, boundary: () => undefined };
}

const builtBy = (actions: readonly Action[]): Action[] => actions.filter(({ kind }) => kind !== "declaration");

/** All that the other environment builds or declares is beyond it, and so is the rest of the datasets that it builds in. */
export class Boundary implements WriteScope {
  private readonly built: readonly Action[];
  private readonly ownNames: ReadonlySet<string>;
  private readonly otherNames: ReadonlySet<string>;
  private readonly otherDatasets: ReadonlySet<string>;
  private readonly builtThere: ReadonlySet<string>;

  constructor(
    private readonly settings: Settings,
    private readonly other: OtherEnvironment,
  ) {
    const { here, there } = other.counterparts();
    const keyThere = (name: TableName): string => fullName(withDefaultProject(name, other.defaultProject));
    this.built = builtBy(here);
    this.ownNames = new Set(this.built.map(({ target }) => this.keyOf(target)));
    this.otherNames = new Set(there.map(({ target }) => keyThere(target)));
    this.builtThere = new Set(builtBy(there).map(({ target }) => keyThere(target)));
    this.otherDatasets = new Set(builtBy(there).map(({ target }) => keyThere({ ...target, name: "" })));
  }

  builtInBoth(): Action[] {
    return this.built.filter(({ target }) => this.builtThere.has(this.keyOf(target)));
  }

  /** Throws if the two environments would build one table. */
  requireApart(): void {
    const [shared] = this.builtInBoth();
    if (!shared) return;
    throw new UserError({
      code: "environments-overlap",
      message: `${shortName(shared.target)} has the same name here as in ${this.other.name}, which may only be read.`,
      hint: "Give this environment a datasetSuffix or a namePrefix, which renames every table, or its own warehouse file.",
      place: shared.place,
    });
  }

  isOwn(name: TableName): boolean {
    if (this.ownNames.has(this.keyOf(name))) return true;
    if (this.otherNames.has(this.keyOf(name))) return false;
    const prefixes = [this.settings.tablePrefix, this.settings.environment?.statePrefix].filter(Boolean);
    return this.isOwnDataset(name) || prefixes.some((prefix) => name.name.startsWith(`${prefix}_`));
  }

  /** Unlike a review, an environment lasts, so it may have datasets, grants, models and procedures of its own. */
  writesOutside(effects: ScriptEffects): OutOfScopeWrite[] {
    const changes = effects.changes.filter(({ object, table }) => object !== "SCHEMA" || !this.isOwnDataset(table));
    const opaque = effects.opaque.filter((node) => {
      const isAboutTarget = node.kind === "service" && !node.construct.startsWith("EXPORT");
      const path = node.kind === "call" ? node.name : isAboutTarget ? node.target : undefined;
      return !path || !this.ownNames.has(this.keyOf(tableNameOf(partsOf(path))));
    });
    return outOfScopeWrites({ ...effects, changes, opaque }, (name) => this.isOwn(name));
  }

  refusal(reason: string, place?: Place, statement?: Statement): Diagnostic {
    const { name } = this.other;
    const remedy =
      statement?.kind === "createSchema"
        ? "A run creates the datasets that it builds in, so take the statement out, or name this environment's own dataset with ${schema()}."
        : "To change a table here, name it with ref, and select it so that it is built here.";
    return {
      code: "outside-environment",
      severity: "error",
      message: `This is not run while deferring to ${name}, as ${reason}.`,
      hint: `Nothing is written to ${name}. ${remedy}`,
      place,
    };
  }

  private isOwnDataset(name: TableName): boolean {
    return !this.otherDatasets.has(this.keyOf({ ...name, name: "" }));
  }

  private keyOf(name: TableName): string {
    return fullName(withDefaultProject(name, this.settings.defaultDatabase));
  }
}
