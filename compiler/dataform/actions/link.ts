import { placeOf } from "../../base/source.js";
import type { Action } from "../../model/action.js";
import { chartsOf } from "../config/chart-keys.js";
import { spell } from "../config/reference.js";
import { AssertionFinder } from "./assertion-finder.js";
import type { Builder } from "./builder.js";
import { AssertionBuilder } from "./builders.js";
import type { Details } from "./details.js";
import { tableNameOf, type Names } from "./names.js";

/** Makes each evaluated builder an action, with its dependencies resolved. */
export function linkActions(evaluated: readonly (readonly [Builder, Details])[], names: Names): Action[] {
  const assertions = new AssertionFinder(
    evaluated.map(([builder]) => builder),
    names,
  );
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
    };
    return Object.assign(shared, details);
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
