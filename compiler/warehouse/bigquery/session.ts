import { UserError } from "../../base/diagnostic.js";
import { editSql, excerpt, joinSql, unplacedSql, type Edit, type Sql } from "../../base/sql.js";
import { shortName, type TableName } from "../../base/table-name.js";
import { parseScript, tokenize } from "../../googlesql/syntax/index.js";
import { nodesIn } from "../../googlesql/syntax/table-mentions.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";
import { wrapQuery } from "../../googlesql/syntax/wrap-query.js";
import { hasOutput, type Action } from "../../model/action.js";
import {
  FAILING_ROWS_SHOWN,
  type Digests,
  type Estimate,
  type FailingRows,
  type Rows,
  type RowSink,
  type ScriptResult,
  type Session,
} from "../warehouse.js";
import type { JobRequest } from "./jobs.js";
import { columnsOf, type FullName, type Job, type JobConfiguration } from "./resources.js";
import { allRows, rowsOfJob, sendRows, type JobRows } from "./rows.js";
import { isDml } from "./script-outline.js";
import type { Service } from "./service.js";

const LABEL_LENGTH = 63;

const DEFINITIONS: readonly Statement["kind"][] = [
  "createTable",
  "createView",
  "createSchema",
  "createFunction",
  "createProcedure",
  "alter",
  "drop",
];

/** One of these takes effect wholly or not at all. A failed script keeps what it did before it failed. */
const isAtomic = (node: Statement): boolean => node.kind === "query" || DEFINITIONS.includes(node.kind) || isDml(node);

const NO_ROWS: ScriptResult = { columns: [], rows: [], notices: [] };

/** Runs SQL as jobs, on behalf of an action if there is one. */
export class BigQuerySession implements Session {
  readonly digests = digestsIn(this);
  /** Hears of each script that `execute` has run to its end. */
  onExecuted?: (job: Job) => void;

  constructor(
    protected readonly service: Service,
    private readonly action?: Action,
  ) {}

  execute(script: Sql, announce?: JobRequest["announce"]): Promise<ScriptResult> {
    return this.runScript(script, { announce });
  }

  executeInto(script: Sql, sink: RowSink): Promise<ScriptResult> {
    return this.runScript(script, { sink });
  }

  private async runScript(
    script: Sql,
    { announce, sink }: Pick<JobRequest, "announce"> & { readonly sink?: RowSink },
  ): Promise<ScriptResult> {
    const { action, service } = this;
    if (action && hasOutput(action)) await service.datasets.ensure(service.qualify(action.target));
    const { tree, diagnostics } = parseScript(script);
    const last = diagnostics.length === 0 ? tree.at(-1) : undefined;
    if (diagnostics.length === 0 && !last) return NO_ROWS;
    const job = await this.start(script, {
      isAtomic: tree.length === 1 && last !== undefined && isAtomic(last),
      announce,
    });
    this.onExecuted?.(job);
    // Nobody looks at what an operation selects, and it may be a great deal.
    if (action?.kind === "operations" || (last && DEFINITIONS.includes(last.kind))) return NO_ROWS;
    const changesRows = last !== undefined && isDml(last);
    const result = await rowsOfJob(service.api, job).catch((error: unknown) => {
      if (changesRows && error instanceof UserError) return error;
      throw error;
    });
    // The job has committed, so to report a failure would invite the user to run it twice.
    if (result instanceof UserError) {
      return { ...NO_ROWS, notices: [`The rows were changed, but their number could not be read. ${result.message}`] };
    }
    const { affectedRows, columns } = result;
    if (affectedRows !== undefined) return { ...NO_ROWS, affectedRows };
    if (!sink) return { columns, rows: await allRows(result), notices: [] };
    await sendRows(result, sink);
    return { ...NO_ROWS, columns };
  }

  async assert(name: TableName, query: Sql, options?: { readonly countOnly: boolean }): Promise<FailingRows> {
    const failingRows = await this.findFailingRows(query, options?.countOnly);
    await keepFailingRows(this.service, name, { query });
    return failingRows;
  }

  /** Counting bills only for the columns that the query tests, and most assertions pass. */
  async findFailingRows(query: Sql, countOnly = false): Promise<FailingRows> {
    const within = (before: string, after: string): Sql =>
      wrapQuery(`${before} (\n`, withoutSemicolon(query), `\n)${after}`);
    const counted = (await this.read(within("SELECT COUNT(*) FROM", ""))).rows[0]?.[0];
    if (typeof counted !== "bigint") {
      throw new UserError({ code: "no-count", message: "BigQuery's answer holds no count of the failing rows." });
    }
    const count = Number(counted);
    if (count === 0 || countOnly) return { columns: [], rows: [], count };
    return { ...(await this.read(within("SELECT * FROM", ` LIMIT ${FAILING_ROWS_SHOWN}`))), count };
  }

  async query(query: Sql): Promise<JobRows> {
    return rowsOfJob(this.service.api, await this.start(query, { isAtomic: true }));
  }

  /** Runs one statement of our own. */
  async perform(statement: string, options: Pick<JobRequest, "mustFinish"> = {}): Promise<void> {
    await this.start(unplacedSql(statement), { ...options, isAtomic: true });
  }

  async start(script: Sql, options: Pick<JobRequest, "isAtomic" | "mustFinish" | "announce">): Promise<Job> {
    const sql = withAssertsAsQueries(script);
    try {
      const job = await this.service.jobs.run({
        ...options,
        sql,
        owner: this.owner,
        configuration: this.queryJob(sql),
      });
      this.noteIfOverLimit(job);
      return job;
    } finally {
      this.service.tables.forgetRecent();
    }
  }

  async estimate(script: Sql): Promise<Estimate> {
    const { statistics } = await this.service.jobs.dryRun(this.queryJob(script), script);
    const fields = statistics?.query?.schema?.fields;
    const bytes = statistics?.totalBytesProcessed;
    return { bytes: bytes === undefined ? undefined : Number(bytes), columns: fields && columnsOf(fields) };
  }

  /** The table that its jobs work for. */
  get owner(): FullName | undefined {
    return this.action && this.service.qualify(this.action.target);
  }

  /** Lets a bill be broken down by action. */
  get labels(): Record<string, string> {
    if (!this.action) return {};
    const name = this.action.target.name.toLowerCase().replace(/[^a-z\d_-]/g, "_");
    return { sqlxc_action: name.slice(0, LABEL_LENGTH) };
  }

  /** Google does not say whether the limit holds for a script as a whole. */
  private noteIfOverLimit({ statistics }: Job): void {
    const { options, notices } = this.service;
    if (Number(statistics?.query?.totalBytesBilled ?? 0) <= (options.maxBytesBilled ?? Infinity)) return;
    const script = this.owner ? `A script of ${shortName(this.owner)}` : "A script";
    notices.add(`${script} billed more than --max-bytes-billed, which BigQuery applied to each of its statements.`);
  }

  private async read(query: Sql): Promise<Rows> {
    const result = await this.query(query);
    return { columns: result.columns, rows: await allRows(result) };
  }

  private queryJob({ text }: Sql): JobConfiguration {
    const { projectId, defaultProject, settings, maxBytesBilled } = this.service.options;
    // Otherwise `dataset.table` would mean a table of the project that pays.
    const connectionProperties =
      defaultProject === projectId ? undefined : [{ key: "dataset_project_id", value: defaultProject }];
    return {
      labels: this.labels,
      reservation: this.action?.reservation || settings.defaultReservation || undefined,
      query: { query: text, useLegacySql: false, maximumBytesBilled: maxBytesBilled?.toString(), connectionProperties },
    };
  }
}

/** ASSERT is not among the statements that BigQuery lists for a transaction, but a query that fails is. */
function withAssertsAsQueries(script: Sql): Sql {
  if (!tokenize(script.text).some(({ key }) => key === "COMMIT" || key === "ROLLBACK")) return script;
  const asserts = nodesIn(parseScript(script).tree).filter((node) => node.kind === "assert");
  const edits = asserts.flatMap(({ range }): Edit[] => {
    const tokens = tokenize(script.text.slice(range.start, range.end));
    const [as, description] = tokens.slice(-2);
    const hasDescription = as?.key === "AS" && description?.kind === "string";
    const message = hasDescription ? description.text : "'Assertion failed'";
    return [
      { range: { start: range.start, end: range.start + "ASSERT".length }, text: "SELECT IF((" },
      {
        range: { start: hasDescription ? range.start + as.start : range.end, end: range.end },
        text: `), TRUE, ERROR(${message}))`,
      },
    ];
  });
  return editSql(script, edits);
}

function withoutSemicolon(query: Sql): Sql {
  const last = tokenize(query.text).at(-1);
  return last?.key === ";" ? excerpt(query, { start: 0, end: last.start }) : query;
}

/** A sum ignores the order of the rows, and counts each copy of one. */
const sumOfHashes = (row: string): string =>
  `CAST(SUM(CAST(FARM_FINGERPRINT(TO_JSON_STRING(${row})) AS NUMERIC)) AS STRING)`;

/** Each digest is one query, so that the rows are billed once. */
export function digestsIn(session: Pick<Session, "execute">): Digests {
  return {
    async ofGroups(select, key) {
      const sums = joinSql([select(`${key} AS sqlxc_key, COUNT(*), ${sumOfHashes("sqlxc_row")}`), "\nGROUP BY 1"]);
      const { rows } = await session.execute(sums);
      return new Map(rows.map(([group, ...hash]) => [group === null ? null : Number(group), hash.join()]));
    },

    async ofColumns(select, lists) {
      const sums = lists.map((list) => sumOfHashes(`STRUCT(${list})`));
      const [[count, ...summed] = []] = (await session.execute(select(["COUNT(*)", ...sums].join(", ")))).rows;
      return { rows: Number(count), hashes: summed.map(String) };
    },
  };
}

export interface FailingRowsView {
  readonly query: Sql;
  /** When the staged table that it reads expires, in milliseconds since 1970. */
  readonly expiresAt?: number;
}

/**
 * Puts a view of the assertion's query under its name. A view copies nothing, so only those who may read the rows
 * where they lie can see them, whoever may read the assertions' dataset.
 */
export function keepFailingRows(
  service: Service,
  assertion: TableName,
  { query, expiresAt }: FailingRowsView,
): Promise<void> {
  const { tables, datasets } = service;
  const name = service.qualify(assertion);
  const view = { query: query.text, useLegacySql: false };
  const expirationTime = expiresAt?.toString();
  return service.tryTo(`No view of the failing rows of ${shortName(name)} was kept.`, async () => {
    await datasets.ensure(name);
    const existing = await tables.get(name);
    if (!existing) return void (await tables.create(name, { view, expirationTime }));
    if (existing.type !== "VIEW") throw new UserError({ code: "already-exists", message: "A table has that name." });
    if (existing.view?.query !== view.query) await tables.patch(name, { view, expirationTime: expirationTime ?? null });
  });
}
