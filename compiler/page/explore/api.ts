// What the workbench's page and its server say to each other, as plain JSON. The browser's code shares these types, so
// this file imports nothing.

export interface Step {
  /** What follows `|>`, as the file has it. */
  readonly sql: string;
  /** The comments on the lines above it, with their marks. */
  readonly comment?: string;
}

/** One of Dataform's own assertions, which the file's config holds. */
export type Assertion =
  | { readonly kind: "nonNull"; readonly column: string }
  | { readonly kind: "uniqueKey"; readonly columns: readonly string[] }
  | { readonly kind: "rowCondition"; readonly condition: string };

export interface Recipe {
  readonly steps: readonly Step[];
  readonly assertions: readonly Assertion[];
}

export interface Problem {
  readonly message: string;
  readonly hint?: string;
  /** A run has the warehouse, so the same request may succeed in a moment. */
  readonly isPassing?: boolean;
}

export interface Choice {
  /** What `open` takes. */
  readonly subject: string;
  readonly name: string;
  readonly kind: "recipe" | "table" | "file";
  readonly detail: string;
}

export interface Opened {
  /** Names this opening in later requests. Each tab has its own, and so notices what another has saved. */
  readonly id: string;
  /** Of the table that the recipe makes. */
  readonly name: string;
  /** Where the rows come from, for people to read. */
  readonly source: string;
  /** The file, if the recipe has been saved, and what opens it again. */
  readonly saved?: { readonly path: string; readonly subject: string };
  readonly recipe: Recipe;
  readonly notices: readonly string[];
}

/** A value as text, or null for NULL. Only the start of a long value is sent, and no step can be made of that. */
export type Cell = string | null | { readonly start: string };

export interface Column {
  readonly name: string;
  readonly type: string;
  /** What a previewed step does to it. */
  readonly mark?: "added" | "dropped" | "replaced";
}

export interface RowGroup {
  readonly title?: string;
  readonly mark?: "removed" | "failing";
  readonly rows: readonly (readonly Cell[])[];
}

export interface Grid {
  readonly columns: readonly Column[];
  readonly groups: readonly RowGroup[];
}

/** The rows that are left after a step, or that fail an assertion; or why they can't be counted. */
export type Count = { readonly rows: number } | { readonly problem: Problem };

export interface View extends Grid {
  /** How many of the steps the grid shows the result of. It stops before a step that fails. */
  readonly applied: number;
  readonly sourceRows: number;
  /** Both lists end at the first step that fails. */
  readonly steps: readonly Count[];
  readonly assertions: readonly Count[];
}

export interface Preview extends Grid {
  /** A sentence on the effect, counted over all rows. */
  readonly effect: string;
  /** Values would be lost, no row would be left, or an assertion would fail. */
  readonly isAlarming: boolean;
}

/** Some of a column's rows, which a click can choose. */
export interface Part {
  readonly label: string;
  readonly count: number;
  /** True for these rows. */
  readonly condition: string;
  /** True for all other rows, those with NULL too. */
  readonly opposite: string;
  /** Set if the rows all have this one value. */
  readonly literal?: string;
}

export interface ColumnSummary {
  readonly rows: number;
  readonly distinct: number;
  readonly valid: Part;
  readonly mismatched: Part;
  readonly missing: Part;
  /** Ranges of values in their order, or single values. */
  readonly bars: readonly Part[];
  /** The most frequent values, whatever the bars show. */
  readonly values: readonly Part[];
  readonly range?: readonly [string, string];
  /** For text, the keys of the conversions that read most of it equally well. */
  readonly conversions: readonly string[];
  readonly findings: readonly string[];
}

export interface RunLine {
  readonly name: string;
  readonly status: string;
  readonly detail?: string;
  readonly problems: readonly Problem[];
}

interface About {
  readonly id: string;
}

/** Each request by its name: what it takes, and what it gives. */
export interface Api {
  choices(request: object): Promise<readonly Choice[]>;
  open(request: { readonly subject: string }): Promise<Opened>;
  /** The first rows after `applied` steps, and the counts of the whole recipe. */
  view(request: About & { readonly recipe: Recipe; readonly applied: number; readonly limit: number }): Promise<View>;
  summarise(
    request: About & { readonly steps: readonly Step[]; readonly columns: readonly string[] },
  ): Promise<readonly (ColumnSummary | { readonly problem: Problem })[]>;
  /** The effect of the assertion after these steps, or without one, of the last step. */
  preview(request: About & { readonly steps: readonly Step[]; readonly assertion?: Assertion }): Promise<Preview>;
  /** The file as it would be saved. */
  text(request: About & { readonly recipe: Recipe }): Promise<string>;
  save(request: About & { readonly recipe: Recipe; readonly name: string }): Promise<Opened>;
  run(request: About): Promise<{ readonly ok: boolean; readonly lines: readonly RunLine[] }>;
  /** It opens no warehouse. `data` is different whenever the rows may be. */
  status(request: About): Promise<{ readonly isFileChanged: boolean; readonly data: string }>;
}

/** All that the page itself holds. */
export interface Start {
  readonly title: string;
  /** What the command line named. */
  readonly subject?: string;
}
