import type { Expression, FromItem, Identifier, Node, Path, Statement, TableOperator } from "./tree/index.js";

/** A place where SQL names a table or a view. A named query or an array in FROM looks the same, and is listed too. */
export interface TableMention {
  readonly path: Path;
  /** `define` is CREATE, ALTER and DROP; `change` is DML; `service` is GRANT and its kind. */
  readonly use: "read" | "change" | "define" | "service";
  /** The name is also that of the table's rows here, as no alias is written. */
  readonly isOwnAlias: boolean;
  /** FOR SYSTEM_TIME AS OF follows. */
  readonly isInThePast: boolean;
}

type AnyNode = Statement | Expression | FromItem | TableOperator;

/** Every node within `root`, itself included, outer ones first. */
export function nodesIn(root: Node | readonly Node[]): AnyNode[] {
  const parts: object[] = [root];
  const nodes: AnyNode[] = [];
  const add = (member: unknown): void => {
    if (typeof member === "object" && member && !ArrayBuffer.isView(member)) parts.push(member);
  };
  for (const part of parts) {
    if (Array.isArray(part)) {
      for (const item of part) add(item);
      continue;
    }
    // Half of a tree's objects are ranges, and a large project has every tree searched on every run.
    for (const key in part) {
      if (key === "kind") nodes.push(part as AnyNode);
      else if (key !== "range") add((part as Record<string, unknown>)[key]);
    }
  }
  return nodes;
}

/** In the order of the text. */
export function tableMentions(root: Node | readonly Node[]): TableMention[] {
  return tableMentionsAmong(nodesIn(root));
}

/** The same, for nodes that `nodesIn` has listed already. */
export function tableMentionsAmong(nodes: readonly AnyNode[]): TableMention[] {
  const mentions: TableMention[] = [];
  for (const node of nodes) for (const mention of mentionsBy(node)) mentions.push(mention);
  return mentions.sort((a, b) => a.path.range.start - b.path.range.start);
}

function mention(path: Path, use: TableMention["use"], details: Partial<TableMention> = {}): TableMention {
  return { path, use, isOwnAlias: false, isInThePast: false, ...details };
}

// Parts of statements share some of these kinds, such as the `insert` of a MERGE, but name no table.
function mentionsBy(node: AnyNode): TableMention[] {
  switch (node.kind) {
    case "table":
      return "path" in node
        ? [mention(node.path, "read", { isOwnAlias: !node.alias, isInThePast: node.systemTime !== undefined })]
        : [];
    case "object":
      return node.object === "TABLE" ? [mention(node.path, "read")] : [];
    case "insert":
    case "truncate":
      return "target" in node ? [mention(node.target, "change")] : [];
    case "update":
    case "delete":
    case "merge":
      return "target" in node ? [mention(node.target, "change", { isOwnAlias: !node.alias })] : [];
    case "createTable": {
      const { name, model } = node;
      const read = model ? [mention(model.path, "read", { isInThePast: model.systemTime !== undefined })] : [];
      return [mention(name, "define"), ...read];
    }
    case "createView":
      return [mention(node.name, "define")];
    case "alter":
    case "drop":
      return ["TABLE", "VIEW", "MATERIALIZED VIEW"].includes(node.object) ? [mention(node.name, "define")] : [];
    case "service":
      return node.target ? [mention(node.target, "service")] : [];
    default:
      return [];
  }
}

/** The name that stands for the table's rows where it has no alias: the path's last identifier, as it is written. */
export function ownAlias({ parts }: Path): string {
  const last: readonly Identifier[] = parts.slice(parts.findLastIndex(({ sharesQuotes }) => !sharesQuotes));
  return last.map(({ name }) => name).join(".");
}
