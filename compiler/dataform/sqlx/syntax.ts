import type { Diagnostic } from "../../base/diagnostic.js";
import type { Range, SourceFile } from "../../base/source.js";

/** SQL that comes out as written, with its strings and comments. */
export interface Text extends Range {
  readonly kind: "text";
}

/** `${...}` */
export interface Hole extends Range {
  readonly kind: "hole";
  /** What the braces hold. */
  readonly inner: Range;
}

/** `---`, with the blanks around it. */
export interface Separator extends Range {
  readonly kind: "separator";
}

export type SqlNode = Text | Hole | Separator;

export interface JavaScriptBlock extends Range {
  readonly kind: "config" | "js";
  readonly inner: Range;
}

export interface SqlBlock extends Range {
  readonly kind: "pre_operations" | "post_operations" | "incremental_where" | "input";
  readonly inner: Range;
  /** The parts of the name that an `input` stands in for. */
  readonly labels: readonly string[];
  /** They cover `inner`, in order, with no gap. */
  readonly nodes: readonly SqlNode[];
}

export type SqlxNode = SqlNode | JavaScriptBlock | SqlBlock;

export interface SqlxFile {
  readonly source: SourceFile;
  /** They cover the file, in order, with no gap. A block or hole that is never closed runs to the end. */
  readonly nodes: readonly SqlxNode[];
  readonly diagnostics: readonly Diagnostic[];
}

export type Statement = readonly (Text | Hole)[];

/** The SQL among `nodes`, cut at each separator. There is always at least one statement. */
export function statementsOf(nodes: readonly SqlxNode[]): Statement[] {
  let current: (Text | Hole)[] = [];
  const statements = [current];
  for (const node of nodes) {
    if (node.kind === "separator") statements.push((current = []));
    else if (node.kind === "text" || node.kind === "hole") current.push(node);
  }
  return statements;
}
