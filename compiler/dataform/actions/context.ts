import { UserError } from "../../base/diagnostic.js";
import { referenceFrom, type Reference } from "../config/reference.js";
import type { Builder } from "./builder.js";
import { OperationBuilder, TableBuilder } from "./builders.js";
import type { Context } from "./contextable.js";
import type { Complain, Names } from "./names.js";

const COMMON_SETTERS = ["dependencies", "tags", "config"];
const TABLE_SETTERS = [...COMMON_SETTERS, "where", "preOps", "postOps", "disabled", "bigquery", "type"];

const BUILDER = Symbol("builder");

/** Methods of `ctx` that call the builder's method of the same name, and give "". */
function setters(names: readonly string[]): object {
  const setter = (name: string) =>
    function (this: { [BUILDER]: Record<string, (value: unknown) => void> }, value: unknown): string {
      this[BUILDER][name]?.(value);
      return "";
    };
  return Object.fromEntries(names.map((name) => [name, setter(name)]));
}

const SETTERS = {
  table: setters(TABLE_SETTERS),
  operation: setters([...COMMON_SETTERS, "hasOutput"]),
  other: setters(COMMON_SETTERS),
};

/** Marks a data preparation's validation step. */
const EXPECT = " /* @@VALIDATION */ WHERE ";

export function requireReference(written: readonly unknown[]): Reference {
  const reference = referenceFrom(written);
  if (reference) return reference;
  throw new UserError({
    code: "bad-ref",
    message: "This does not name an action.",
    hint: 'Write ref("name"), ref("dataset", "name"), ref("project", "dataset", "name") or ref({ schema, name }).',
  });
}

const when = (condition: unknown, ifTrue: unknown, ifFalse: unknown = ""): unknown => (condition ? ifTrue : ifFalse);

/** The `ctx` of an action's SQL. Apart from the setters, its functions need no `this`. */
export function contextFor(builder: Builder, names: Names, isIncremental = false): Context {
  const { problems } = builder.session;
  // A complaint points at the call that is under way in the action's file.
  const complain: Complain = (problem) => problems.report(problems.callSite(builder.site), problem);
  const quoted = (written: readonly unknown[], isDependency: boolean): string => {
    const reference = requireReference(written);
    const found = names.find(reference, complain);
    if (found && isDependency) builder.proto.dependencyTargets.push(reference);
    return found ? names.quote(found, complain) : names.quoteMissing(reference);
  };
  const kind = builder instanceof TableBuilder ? "table" : builder instanceof OperationBuilder ? "operation" : "other";
  // Giving an object literal its prototype afterwards takes several times as long.
  const context = Object.create(SETTERS[kind]) as Record<string | symbol, unknown>;
  context[BUILDER] = builder;
  context.ref = (...written: unknown[]) => quoted(written, true);
  context.resolve = (...written: unknown[]) => quoted(written, false);
  context.self = () => names.quote(builder, complain);
  context.name = () => names.targetOf(builder).name;
  context.schema = () => names.targetOf(builder).dataset;
  context.database = () => {
    const { project } = names.targetOf(builder);
    if (!project)
      complain({
        code: "no-database",
        message: "database() has no value here.",
        hint: "Set defaultProject in the settings.",
      });
    return project ?? "";
  };
  context.when = when;
  context.incremental = () => isIncremental;
  context.apply = (value: unknown): unknown => (typeof value === "function" ? (value(context) as unknown) : value);
  context.EXPECT = EXPECT;
  if (kind === "operation") context.operation = builder;
  return context;
}

/** The `ctx` of a query under test, where each ref gives what `standIn` returns and nothing else has any effect. */
export function testContext(standIn: (reference: Reference) => string): Context {
  const ref = (...written: unknown[]): string => standIn(requireReference(written));
  const silent = [...TABLE_SETTERS, "self", "name", "schema", "database"].map((name) => [name, () => ""] as const);
  return { ...Object.fromEntries(silent), ref, resolve: ref, when, incremental: () => false };
}
