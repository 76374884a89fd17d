import { getOrAdd } from "../../base/maps.js";
import { placeOf } from "../../base/source.js";
import { fullName, type TableName } from "../../base/table-name.js";
import type { Action } from "../../model/action.js";
import { buildGraph, reachable, withDependencies } from "../../model/graph.js";
import { chartsOf } from "../config/chart-keys.js";
import { NameIndex, spell, type Reference } from "../config/reference.js";
import type { Builder, Session } from "./builder.js";
import { AssertionBuilder } from "./builders.js";
import type { Details } from "./details.js";
import { tableNameOf, type Names } from "./names.js";

/** Makes each evaluated builder an action, with its dependencies resolved. */
export function linkActions(evaluated: readonly (readonly [Builder, Details])[], names: Names): Action[] {
  const builders = evaluated.map(([builder]) => builder);
  const assertions = new AssertionFinder(builders, names);
  const claimed = new Set<string>();
  return evaluated.map(([builder, details]) => {
    const { proto, options, site, session } = builder;
    const owner = (builder instanceof AssertionBuilder && builder.parent?.proto) || proto;
    const shared = {
      target: names.targetOf(builder),
      canonicalTarget: tableNameOf(proto.canonicalTarget),
      plainTarget: tableNameOf(proto.target),
      place: placeOf(site.file, site.range),
      dependencies: [...dependenciesOf(builder, names, assertions)].map((found) => names.targetOf(found)),
      tags: owner === proto ? proto.tags : [...new Set([...owner.tags, ...proto.tags])],
      disabled:
        proto.disabled ||
        owner.disabled ||
        (builder.kind === "assertion" && Boolean(session.projectConfig.disableAssertions)),
      description: options.description || undefined,
      columns: options.columns ?? [],
      fileName: owner.fileName,
      hermetic: options.hermetic,
      reservation: options.reservation,
      metadata: options.metadata,
      charts: options.chart && chartsOf(builder),
      jitCode: builder.jitSource,
      renamedFrom: options.renamedFrom && formerNamesOf(builder, names, claimed),
    };
    return Object.assign(shared, details);
  });
}

/** A run takes the table of a former name, so nothing else may have a claim on it. `claimed` holds those taken so far. */
function formerNamesOf(builder: Builder, names: Names, claimed: Set<string>): string[] {
  const { target } = builder.proto;
  // A view of the old name is made only once the table has left it.
  const showsIt = ({ kind, proto }: Builder): boolean =>
    kind === "view" && proto.dependencyTargets.some((reference) => names.findAll(reference).includes(builder));
  const refuse = (message: string, hint: string): never[] => {
    builder.report({ code: "cannot-rename", message, hint }, ["renamedFrom"]);
    return [];
  };
  return [...new Set(builder.options.renamedFrom)].flatMap((written) => {
    const name = written.startsWith(`${target.schema}.`) ? written.slice(`${target.schema}.`.length) : written;
    if (name === target.name) return [];
    if (!/^[^.`]+$/.test(name)) {
      const hint = "To move a table from another dataset, copy it here first, with CREATE TABLE ... COPY.";
      return refuse(`renamedFrom takes the name of a table in the same dataset, which "${written}" is not.`, hint);
    }
    const former = names.renamed({ ...target, name });
    if (claimed.has(fullName(former)) || !names.findAll({ ...target, name }).every(showsIt)) {
      const hint =
        "Only a view that refs this table may have its former name. If the rename is done, take renamedFrom out.";
      return refuse(`${target.name} cannot be renamed from ${name}, as another action claims that table.`, hint);
    }
    claimed.add(fullName(former));
    return former.name;
  });
}

function dependenciesOf(builder: Builder, names: Names, assertions: AssertionFinder): Set<Builder> {
  const dependencies = new Set<Builder>();
  const asked = askedForAssertions(builder, names);
  for (const reference of builder.proto.dependencyTargets) {
    const found = names.find(reference, (problem) => builder.report(problem, ["dependencies"]));
    if (!found) continue;
    dependencies.add(found);
    if (builder.kind !== "assertion" && (asked.get(found) ?? builder.options.dependOnDependencyAssertions)) {
      for (const assertion of assertions.awaitedBy(builder, reference)) dependencies.add(assertion);
    }
  }
  return dependencies;
}

/** The dependencies for which `includeDependentAssertions` is spelled out. */
function askedForAssertions(builder: Builder, names: Names): Map<Builder | undefined, boolean> {
  const asked = new Map<Builder | undefined, boolean>();
  for (const reference of builder.proto.dependencyTargets) {
    if (reference.includeDependentAssertions === undefined) continue;
    const [found] = names.findAll(reference);
    if (found && asked.get(found) === !reference.includeDependentAssertions) {
      const message = `includeDependentAssertions is both true and false for "${spell(reference)}".`;
      builder.report({ code: "conflicting-keys", message }, ["includeDependentAssertions"]);
    }
    asked.set(found, Boolean(reference.includeDependentAssertions));
  }
  return asked;
}

/** Finds the assertions that `dependOnDependencyAssertions` adds. It does no work until it is asked. */
class AssertionFinder {
  private byDependency?: NameIndex<Builder>;
  private readonly upstreams = new Map<Builder, ReadonlySet<Builder>>();

  constructor(
    private readonly builders: readonly Builder[],
    private readonly names: Names,
  ) {}

  /** The assertions that read `dependency`, but for those that need `waiting` itself and so can only run after it. */
  awaitedBy(waiting: Builder, dependency: Reference): Builder[] {
    this.byDependency ??= this.index();
    return this.byDependency.find(dependency).filter((assertion) => !this.needs(assertion, waiting));
  }

  /** As in Dataform, an assertion is found by how it spelled its dependency. */
  private index(): NameIndex<Builder> {
    const index = new NameIndex<Builder>();
    for (const assertion of this.builders.filter(({ kind }) => kind === "assertion")) {
      for (const reference of assertion.proto.dependencyTargets) index.add(reference, assertion);
    }
    return index;
  }

  private needs(assertion: Builder, waiting: Builder): boolean {
    const read = this.readBy(assertion);
    // Most read only the dependency, which comes before the waiting action.
    if (read.size === 1) return false;
    return getOrAdd(this.upstreams, assertion, () => reachable(read, (action) => this.readBy(action))).has(waiting);
  }

  private readBy({ proto }: Builder): Set<Builder> {
    return new Set(proto.dependencyTargets.flatMap((reference) => this.names.findAll(reference)));
  }
}

/**
 * A generated assertion's name leaves out its table's project, so like-named tables in two projects would clash.
 * Those of a table outside the default project then get that project in front.
 */
export function separateNamesakes({ actions, projectConfig }: Session): void {
  const generated = actions.filter((action) => action instanceof AssertionBuilder).filter(({ parent }) => parent);
  const projectOf = ({ parent }: AssertionBuilder): string => parent?.proto.target.database ?? "";
  const foreign = generated.filter((assertion) => projectOf(assertion) !== projectConfig.defaultDatabase);
  if (foreign.length === 0) return;
  const projects = new NameIndex<string>();
  for (const assertion of generated) projects.add(assertion.proto.target, projectOf(assertion));
  for (const assertion of foreign) {
    const { target } = assertion.proto;
    if (projects.find(target).some((project) => project !== projectOf(assertion))) {
      assertion.config({ name: `${projectOf(assertion)}_${target.name}` });
    }
  }
}

/** Makes the readers of a declared table wait for the assertions in its config, so that bad rows go no further. */
export function linkDeclarations(actions: Action[]): Action[] {
  const declared = new Map(
    actions.flatMap(({ kind, target }) =>
      kind === "declaration" ? [[fullName(target), [] as Action[]] as const] : [],
    ),
  );
  for (const action of declared.size > 0 ? actions : []) {
    if (action.kind === "assertion" && action.parent && !action.disabled)
      declared.get(fullName(action.parent))?.push(action);
  }
  if ([...declared.values()].every((checks) => checks.length === 0)) return actions;
  const { graph } = buildGraph(actions);
  const readers = graph.actions.filter(({ kind }) => kind !== "assertion" && kind !== "declaration");
  // A check that compares the declared table with one of its readers can only come after that reader.
  const linked = withDependencies(
    graph,
    readers.flatMap((action) =>
      action.dependencies.flatMap((name) => (declared.get(fullName(name)) ?? []).map((on) => ({ action, on }))),
    ),
  );
  return actions.map((action) => {
    const added = linked.dependenciesOf(action).slice(graph.dependenciesOf(action).length);
    return added.length === 0
      ? action
      : { ...action, dependencies: [...action.dependencies, ...added.map(({ target }) => target)] };
  });
}

/**
 * Makes each table wait for those that its config's assertions compare it with, so that these assertions audit it.
 * Where the other table is built from this one, it is the other that they audit.
 */
export function linkRelatedTables(actions: Action[]): Action[] {
  const comparisons = actions.filter((action) => action.kind === "assertion").filter(({ related }) => related);
  if (comparisons.length === 0) return actions;
  // A unit test may bear the name of a table.
  const graphed = actions.filter(({ kind }) => kind !== "test");
  const dependencies = new Map(graphed.map((action) => [fullName(action.target), action.dependencies]));
  const parentsOf = (name: string): string[] => dependencies.get(name)?.map(fullName) ?? [];
  const declared = new Set(graphed.filter(({ kind }) => kind === "declaration").map(({ target }) => fullName(target)));
  const depend = (dependent: TableName, on: TableName): void => {
    const name = fullName(dependent);
    if (!parentsOf(name).includes(fullName(on))) dependencies.set(name, [...(dependencies.get(name) ?? []), on]);
  };
  for (const { target, parent, related, disabled } of comparisons) {
    if (!parent || !related) continue;
    depend(target, related);
    if (
      !disabled &&
      !declared.has(fullName(parent)) &&
      !reachable([fullName(related)], parentsOf).has(fullName(parent))
    )
      depend(parent, related);
  }
  return actions.map((action) =>
    action.kind === "test" ? action : { ...action, dependencies: dependencies.get(fullName(action.target)) ?? [] },
  );
}
