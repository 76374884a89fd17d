import { NameIndex, type Reference } from "../config/reference.js";
import type { Builder } from "./builder.js";
import type { Names } from "./names.js";

/** Finds the assertions that `dependOnDependencyAssertions` adds. It does no work until it is asked. */
export class AssertionFinder {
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
    if (!this.upstreams.has(assertion)) {
      for (const action of read) for (const earlier of this.readBy(action)) read.add(earlier);
      this.upstreams.set(assertion, read);
    }
    return this.upstreams.get(assertion)?.has(waiting) ?? false;
  }

  private readBy({ proto }: Builder): Set<Builder> {
    return new Set(proto.dependencyTargets.flatMap((reference) => this.names.findAll(reference)));
  }
}
