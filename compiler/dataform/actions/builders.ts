import { siteOfKey, type Site } from "../../base/diagnostic.js";
import { BIGQUERY_KEYS, TABLE_TYPES, TEST_CONFIG, type ActionType, type Options } from "../config/config-keys.js";
import { referenceFrom, type Reference } from "../config/reference.js";
import { builtInAssertions, checkAssertions, keyAssertions, NOT_IN_NAME, type BuiltInAssertion } from "./assertions.js";
import { addSetters, Builder, type Session } from "./builder.js";
import type { Context, Contextable } from "./contextable.js";
import type { ExampleOptions } from "./test-examples.js";

// Fields named `contextable...` bear Dataform's names, since packages change them in place.

type TableType = (typeof TABLE_TYPES)[number];

export const isTableType = (type: unknown): type is TableType => TABLE_TYPES.includes(type as TableType);

export class TableBuilder extends Builder {
  static {
    addSetters(this, ["type", "assertions", "fields", "uniqueKey", "protected", "materialized"]);
  }

  kind: TableType = "view";
  contextableQuery: Contextable;
  contextableWhere: Contextable;
  contextablePreOps: Contextable[] = [];
  contextablePostOps: Contextable[] = [];
  /** The table whose config made this one, to hold the rows that it sets aside. */
  errorsOf?: TableBuilder;
  readonly keyAssertions: AssertionBuilder[] = [];

  constructor(session: Session, site: Site) {
    super(session, site);
    Object.assign(this.proto, { type: this.kind, preOps: [], postOps: [] });
  }

  query(query: Contextable): this {
    this.contextableQuery = query;
    return this;
  }

  where(where: Contextable): this {
    this.contextableWhere = where;
    return this;
  }

  preOps(statements: Contextable): this {
    this.contextablePreOps.push(statements);
    return this;
  }

  postOps(statements: Contextable): this {
    this.contextablePostOps.push(statements);
    return this;
  }

  /** Replaces all earlier BigQuery options. */
  bigquery(bigquery: unknown): this {
    this.options = Object.fromEntries(Object.entries(this.options).filter(([key]) => !(key in BIGQUERY_KEYS)));
    return this.config({ bigquery });
  }

  protected override apply(given: Options): void {
    super.apply(given);
    if (isTableType(given.type)) {
      this.proto.type = this.kind = given.type;
    } else if (given.type) {
      const message = `publish makes a ${TABLE_TYPES.slice(0, -1).join(", ")} or ${TABLE_TYPES.at(-1)}, not the type "${given.type}".`;
      this.report({ code: "wrong-value", message, hint: "Use operate, assert, declare or test." }, ["type"]);
    }
    if (given.preOperations) this.preOps(given.preOperations);
    if (given.postOperations) this.postOps(given.postOperations);
    addAssertions(this, given);
  }
}

/** Defines the assertions that these keys of a table's or a declaration's config ask for. */
function addAssertions(table: TableBuilder | DeclarationBuilder, given: Options): void {
  const { session, site, proto } = table;
  const { assertions: config = {} } = given;
  if (config.uniqueKey?.length && config.uniqueKeys?.length) {
    const message = "assertions has both uniqueKey and uniqueKeys.";
    const hint = "List every key in uniqueKeys.";
    table.report({ code: "conflicting-keys", message, hint }, ["assertions", "uniqueKeys"]);
  }
  const prefix = session.projectConfig.builtinAssertionNamePrefix;
  const { schema, name } = proto.target;
  // A declared name may be a wildcard, or hold dots.
  const stem = table.kind === "declaration" ? `${schema}_${name}`.replace(NOT_IN_NAME, "_") : `${schema}_${name}`;
  const ofKeys = keyAssertions(given, (other) => primaryKeyOf(other, session));
  const ofChecks = given.assertions ? [...builtInAssertions(config, name), ...checkAssertions(config)] : [];
  for (const builtIn of [...ofChecks, ...ofKeys]) {
    const { suffix, key, query, related, proves, description, problem } = builtIn;
    const assertion = new AssertionBuilder(session, siteOfKey(site, proves ? [key] : ["assertions", key]));
    assertion.parent = table;
    assertion.builtIn = builtIn;
    if (problem) assertion.report({ code: "wrong-value", message: problem });
    const severity = proves ? undefined : (builtIn.severity ?? config.severity);
    assertion.config({ name: `${prefix ? `${prefix}_` : ""}${stem}_assertions_${suffix}`, severity, description });
    assertion.query((context: Context) => {
      const { ref, resolve } = context as Record<"ref" | "resolve", (target: Reference) => string>;
      // A ref would make this one of the related table's own assertions, which its other readers may wait for.
      return query(ref(proto.target), related ? resolve(related) : "");
    });
    if (proves && table instanceof TableBuilder) table.keyAssertions.push(assertion);
    session.actions.push(assertion);
  }
}

function primaryKeyOf({ database, schema, name }: Reference, { actions }: Session): readonly string[] | undefined {
  const isMeant = ({ proto: { target } }: Builder): boolean =>
    target.name === name && (!schema || target.schema === schema) && (!database || target.database === database);
  return actions.find(isMeant)?.options.primaryKey;
}

export class OperationBuilder extends Builder {
  readonly kind = "operations";
  contextableQueries: Contextable;

  constructor(session: Session, site: Site) {
    super(session, site);
    this.proto.queries = [];
  }

  queries(queries: Contextable): this {
    this.contextableQueries = queries;
    return this;
  }

  hasOutput(hasOutput: unknown = true): this {
    return this.config({ hasOutput });
  }
}

export class AssertionBuilder extends Builder {
  readonly kind = "assertion";
  contextableQuery: Contextable;
  /** The table whose config made it, and whose tags, file and `disabled` it takes. */
  parent?: TableBuilder | DeclarationBuilder;
  builtIn?: BuiltInAssertion;

  query(query: Contextable): this {
    this.contextableQuery = query;
    return this;
  }

  severity(severity: unknown): this {
    return this.config({ severity });
  }
}

class DeclarationBuilder extends Builder {
  readonly kind = "declaration";

  assertions(assertions: unknown): this {
    return this.config({ assertions });
  }

  protected override apply(given: Options): void {
    super.apply(given);
    addAssertions(this, given);
  }
}

export class HostedBuilder extends Builder {
  contents: Contextable;

  constructor(
    session: Session,
    site: Site,
    readonly kind: Extract<ActionType, "notebook" | "dataPreparation">,
  ) {
    super(session, site);
  }

  query(query: Contextable): this {
    this.contents = query;
    return this;
  }

  ipynb(notebook: unknown): this {
    return this.query(JSON.stringify(notebook));
  }
}

export class TestBuilder extends Builder {
  readonly kind = "test";
  tested?: Reference;
  /** Set for a test of an expression. */
  tried?: ExampleOptions;
  partition?: string;
  fixedNow?: string;
  readonly inputs: { readonly reference: Reference; readonly query: Contextable }[] = [];
  contextableQuery: Contextable;

  override config(config: unknown): this {
    const { dataset, partition, now, expression, examples, types, ...common } = this.check(TEST_CONFIG, config) ?? {};
    if (expression ?? examples ?? types) this.tried = { expression, examples, types };
    this.tested = dataset ?? this.tested;
    this.partition = partition ?? this.partition;
    this.fixedNow = now ?? this.fixedNow;
    this.apply({
      ...common,
      schema: dataset?.schema ?? this.options.schema,
      database: dataset?.database ?? this.options.database,
    });
    return this;
  }

  dataset(dataset: unknown): this {
    return this.config({ dataset: referenceFrom([dataset]) ?? dataset });
  }

  now(now: unknown): this {
    return this.config({ now });
  }

  input(name: unknown, query: Contextable): this {
    const reference = referenceFrom([name]);
    if (reference) this.inputs.push({ reference, query });
    else this.report({ code: "wrong-value", message: "An input needs the name of the table that it stands in for." });
    return this;
  }

  expect(query: Contextable): this {
    this.contextableQuery = query;
    return this;
  }
}

export type AnyBuilder =
  TableBuilder | OperationBuilder | AssertionBuilder | DeclarationBuilder | HostedBuilder | TestBuilder;

export function newBuilder(type: ActionType, session: Session, site: Site): AnyBuilder {
  switch (type) {
    case "operations":
      return new OperationBuilder(session, site);
    case "assertion":
      return new AssertionBuilder(session, site);
    case "declaration":
      return new DeclarationBuilder(session, site);
    case "test":
      return new TestBuilder(session, site);
    case "notebook":
    case "dataPreparation":
      return new HostedBuilder(session, site, type);
    default:
      return new TableBuilder(session, site);
  }
}
