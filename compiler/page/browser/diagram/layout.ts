import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";

export const NODE_HEIGHT = 50;
const SPACING = { rankdir: "LR", nodesep: 14, edgesep: 8, ranksep: 40, marginx: 24, marginy: 24 } as const;
/** Past so many edges, it takes seconds to lead each around the boxes in its way. */
const FEW_EDGES = 150;

export type Link = readonly [from: number, to: number];

export interface Box extends Point {
  readonly width: number;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** The centre of each node. */
  readonly boxes: readonly Box[];
  /** An SVG path for each link. */
  readonly paths: readonly string[];
}

/** Places nodes of these widths from left to right. */
export function layOut(widths: readonly number[], links: readonly Link[]): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  const whole: GraphLabel = { ...SPACING, ranker: links.length > FEW_EDGES ? "tight-tree" : "network-simplex" };
  graph.setGraph(whole);
  for (const [index, width] of widths.entries()) graph.setNode(`n${index}`, { width, height: NODE_HEIGHT });
  for (const [from, to] of links.length > FEW_EDGES ? shortLinks(links) : links)
    graph.setEdge(`n${from}`, `n${to}`, {});
  layout(graph);
  const placed = widths.map((width, index) => {
    const { x = 0, y = 0 } = graph.node(`n${index}`);
    return { x, y, width };
  });
  // A column looks calmer if its boxes are as wide as each other.
  const columns = new Map<number, number>();
  for (const { x, width } of placed) columns.set(x, Math.max(width, columns.get(x) ?? 0));
  const boxes = placed.map((box) => ({ ...box, width: columns.get(box.x) ?? box.width }));
  // A line crosses a column level, in the gap that was left for it.
  const across = (bend: Point): Point[] => {
    const width = columns.get(bend.x);
    return width ? [sideOf({ ...bend, width }, -1), sideOf({ ...bend, width }, 1)] : [];
  };
  const paths = links.map(([from, to]) => {
    const [start, end] = [boxes[from], boxes[to]];
    const bends = graph.edge(`n${from}`, `n${to}`)?.points?.slice(1, -1).flatMap(across) ?? [];
    return start && end ? curveThrough([sideOf(start, 1), ...bends, sideOf(end, -1)]) : "";
  });
  return { width: whole.width ?? 0, height: whole.height ?? 0, boxes, paths };
}

/** The links from one column to the next. They alone settle each node's column; the rest can be drawn straight. */
function shortLinks(links: readonly Link[]): Link[] {
  const depths = new Map<number, number>();
  const depthOf = (node: number): number => {
    const known = depths.get(node);
    if (known !== undefined) return known;
    // Datasets may read each other, and a way back to this node then counts for nothing.
    depths.set(node, -1);
    const depth = Math.max(0, ...links.filter(([, to]) => to === node).map(([from]) => depthOf(from) + 1));
    depths.set(node, depth);
    return depth;
  };
  return links.filter(([from, to]) => depthOf(to) === depthOf(from) + 1);
}

const sideOf = ({ x, y, width }: Box, direction: number): Point => ({ x: x + (direction * width) / 2, y });

/** Level at every point, so that lines leave and enter nodes squarely. */
function curveThrough(points: readonly Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const before = points[index - 1];
    if (!before) return `M${x},${y}`;
    const middle = (before.x + x) / 2;
    return `C${middle},${before.y} ${middle},${y} ${x},${y}`;
  });
  return steps.join("");
}

export interface Neighbours<Item> {
  readonly before: (item: Item) => readonly Item[];
  readonly after: (item: Item) => readonly Item[];
}

/** The most nodes that a diagram is given: more are slow to place, and nobody can read them. */
export const MOST_NODES = 80;

/**
 * `start`, what it comes from and what comes from it, the nearest first. To keep within `most`, it leaves out all that lie
 * at the greater distances, so that no node seems to have fewer links than it has. It always has the next neighbours.
 */
export function reach<Item>(start: Item, { before, after }: Neighbours<Item>, most = Infinity): Item[] {
  const found = [...new Map([...distances(start, before), ...distances(start, after)])].toSorted(
    ([, a], [, b]) => a - b,
  );
  const tooFar = Math.max(2, found[most]?.[1] ?? Infinity);
  return found.filter(([, distance]) => distance < tooFar).map(([item]) => item);
}

function distances<Item>(start: Item, next: (item: Item) => readonly Item[]): Map<Item, number> {
  const found = new Map([[start, 0]]);
  // A map's iterator goes on to what is added meanwhile.
  for (const [item, distance] of found) {
    for (const neighbour of next(item)) if (!found.has(neighbour)) found.set(neighbour, distance + 1);
  }
  return found;
}
