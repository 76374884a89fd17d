// All that a page holds, as plain JSON. The browser's code shares these types, so this file imports nothing.
// Actions name each other by their position in `PageData.actions`.

export type PageStatus = "built" | "unchanged" | "substituted" | "passed" | "warned" | "failed" | "blocked";

export interface PageOutcome {
  readonly status: PageStatus;
  /** Milliseconds since 1970. */
  readonly startedAt: number;
  readonly milliseconds: number;
  readonly failingRows?: number;
  readonly blockedBy?: number;
  /** The message and the hint are absent if they may quote a cell, and cell values were not asked for. */
  readonly error?: { readonly code: string; readonly line?: number; readonly message?: string; readonly hint?: string };
  /** Its SQL or its config is no longer what ran. */
  readonly isEdited?: boolean;
}

export interface PageProblem {
  readonly place?: string;
  readonly message: string;
  readonly hint?: string;
}

export interface PageSource {
  /** Absent for a table outside the project. */
  readonly action?: number;
  readonly table: string;
  readonly column: string;
}

/** A column that chooses or arranges an action's rows. */
export interface PageRowSource extends PageSource {
  readonly role: "filter" | "join" | "grouping" | "order";
}

export interface PageColumn {
  /** A struct's field is named by its path. */
  readonly name: string;
  readonly type?: string;
  /** It is a guess, from how the project's SQL uses an outside table. */
  readonly isInferred?: boolean;
  readonly description?: string;
  /** The columns that it is computed from. */
  readonly sources?: readonly PageSource[];
}

export interface PageBin {
  readonly count: number;
  /** Cell values. */
  readonly bounds?: readonly [string, string];
}

export interface PageColumnProfile {
  readonly name: string;
  readonly missing: number;
  readonly distinct: number;
  readonly histogram?: { readonly of: "values" | "lengths"; readonly bins: readonly PageBin[] };
  /** Cell values. */
  readonly range?: readonly [string, string];
  readonly topValues?: readonly { readonly value: string; readonly count: number }[];
}

export interface PageProfile {
  readonly rows: number;
  readonly columns: readonly PageColumnProfile[];
  /** The examples are cell values. */
  readonly findings: readonly { readonly message: string; readonly examples?: readonly string[] }[];
}

/** A cell as text, or null for NULL. */
export type PageCell = string | null;

export interface PageRows {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly PageCell[])[];
}

/** What was read from the warehouse, or a sentence on why it was not. */
export type Reading<T> = { readonly found: T } | { readonly absence: string };

export interface PageSeries {
  readonly label: string;
  readonly prefix?: string;
  readonly suffix?: string;
  /** By its name, its numbers may be years. */
  readonly isYear?: boolean;
}

export interface ChartData {
  /** Each row has a cell for each series. */
  readonly rows: readonly { readonly label: string; readonly cells: readonly PageCell[] }[];
  /** How many rows the table has, which may be more than are shown. */
  readonly total: number;
  /** For each series, whether its cells are numbers. */
  readonly numeric: readonly boolean[];
}

export interface PageChart {
  readonly action: number;
  readonly type: "figure" | "bar" | "line";
  readonly title: string;
  readonly description?: string;
  /** The rows are in order of size, not in an order of their own. */
  readonly ranked: boolean;
  readonly series: readonly PageSeries[];
  readonly data: Reading<ChartData>;
}

export interface PageAction {
  /** Unique: `dataset.table`, with the project where that is needed. */
  readonly id: string;
  readonly dataset: string;
  readonly name: string;
  readonly kind: string;
  readonly makesTable: boolean;
  readonly disabled: boolean;
  readonly description?: string;
  readonly tags: readonly string[];
  /** A position in `PageData.files`. */
  readonly file: number;
  readonly line?: number;
  readonly dependencies: readonly number[];
  readonly sql?: string;
  /** What checking its SQL found. */
  readonly problems: readonly PageProblem[];
  readonly columns: readonly PageColumn[];
  readonly rowSources?: readonly PageRowSource[];
  /** For an assertion, the table that it must pass before that is published. */
  readonly audits?: number;
  /** A sentence on the failure that has left its rows behind. */
  readonly outdated?: string;
  readonly outcome?: PageOutcome;
  readonly rowCount?: number;
  /** What became of the new rows at its last build, if it has an error table. */
  readonly tally?: { readonly rowsIn: number; readonly setAside: number; readonly duplicates: number };
  /** Its rows come from made-up data. */
  readonly sample: boolean;
  readonly profile?: Reading<PageProfile>;
  /** Cell values. */
  readonly failingRows?: Reading<PageRows>;
}

export interface PageRuleUse {
  readonly action: number;
  readonly when?: string;
  /** `dataset.table`, if the rows that are counted are another table's. */
  readonly input?: string;
  readonly touched?: { readonly rows: number; readonly outOf: number };
}

export interface PageRule {
  readonly name: string;
  readonly reason: string;
  readonly owner: string;
  readonly uses: readonly PageRuleUse[];
}

export interface PageRun {
  readonly startedAt: number;
  readonly milliseconds: number;
  readonly bytesBilled?: number;
  readonly actions: readonly number[];
}

/** What one past run did, to one table or to all. */
export interface PagePast {
  readonly startedAt: number;
  readonly milliseconds: number;
  readonly status: string;
  readonly reason?: string;
  readonly rowCount?: number;
  readonly rowsAdded?: number;
  readonly rowsChanged?: number;
  readonly rowsRemoved?: number;
  readonly bytesBilled?: number;
}

/** The oldest run comes first. */
export interface PageHistory {
  readonly runs: readonly PagePast[];
  /** By `dataset.table`. */
  readonly tables: Readonly<Record<string, readonly PagePast[]>>;
}

export interface PageData {
  readonly title: string;
  /** What the facts were read from, as a sentence would name it. */
  readonly warehouse: string;
  readonly writtenAt: number;
  /** Cell values beyond those of the charts were asked for. */
  readonly showsValues: boolean;
  /** In run order. */
  readonly actions: readonly PageAction[];
  readonly files: readonly { readonly path: string; readonly text: string }[];
  readonly charts: readonly PageChart[];
  readonly rules: readonly PageRule[];
  readonly run?: PageRun;
  readonly history?: PageHistory;
  /** Set on a served page, which reloads once the server has another version. */
  readonly live?: { readonly version: string; readonly problems: readonly string[] };
}
