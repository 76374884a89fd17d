// Lays geographies over each other. Their edges are cut wherever they meet, which leaves a graph whose edges meet only at
// nodes. Each node, each edge and each side of an edge then lies wholly inside or wholly outside each geography, so every
// predicate and every set operation is a matter of reading labels. Places within `SNAP_RADIUS` share a node.
import { r3 } from "s2js";
import { polygonHolds, type Geography, type Path, type Polygon, type Ring } from "./geography.js";
import {
  chord,
  closed,
  coincide,
  crossing,
  liesOnEdge,
  pairsOf,
  SNAP_RADIUS,
  vertexOf,
  type Vector,
  type Vertex,
} from "./sphere.js";

/** The part of an input that a piece of the graph came from. `operand` counts the geographies from 0. */
export type Source = { readonly operand: number } & (
  { readonly kind: "point" | "line" } | { readonly kind: "ring"; readonly polygon: Polygon; readonly ring: Ring }
);

export interface Node {
  readonly id: number;
  readonly vertex: Vertex;
  readonly edges: Edge[];
  /** The points that lie here, and the lines that start or end here, once for each end. */
  readonly ends: Source[];
}

export interface Edge {
  readonly from: Node;
  readonly to: Node;
  /** The position of the first input edge that runs here. BigQuery's results keep that order. */
  readonly order: number;
  readonly passes: { readonly source: Source; readonly isForward: boolean }[];
}

export interface Arrangement {
  readonly nodes: readonly Node[];
  /** In the order of the input. */
  readonly edges: readonly Edge[];
  /** Whether any two edges crossed, rather than only touched. */
  readonly hasCrossings: boolean;
}

/** An edge of the input, or a point as an edge of no length. */
interface Segment {
  readonly from: Node;
  readonly to: Node;
  readonly source: Source;
  readonly cuts: Set<Node>;
}

/** A direction along which no usual shape is flat. */
const SKEW = new r3.Vector(0.5257, 0.6882, 0.5001).normalize();

class Nodes {
  readonly all: Node[] = [];
  private readonly bySlice = new Map<number, Node[]>();

  at(vertex: Vertex): Node {
    const slice = Math.round(vertex.at.dot(SKEW) / SNAP_RADIUS);
    for (const near of [slice, slice - 1, slice + 1]) {
      const found = this.bySlice.get(near)?.find((node) => coincide(node.vertex.at, vertex.at));
      if (found) return found;
    }
    const node = { id: this.all.length, vertex, edges: [], ends: [] };
    this.all.push(node);
    this.bySlice.set(slice, [...(this.bySlice.get(slice) ?? []), node]);
    return node;
  }
}

export function arrange(operands: readonly Geography[]): Arrangement {
  const nodes = new Nodes();
  const segments = operands.flatMap((geography, operand) => segmentsOf(geography, operand, nodes));
  let hasCrossings = false;
  forEachNearPair(segments, (first, second) => {
    const touches = [cutAtEnds(first, second), cutAtEnds(second, first)].includes(true);
    if (touches || first.from === first.to || second.from === second.to) return;
    const place = crossing(first.from.vertex.at, first.to.vertex.at, second.from.vertex.at, second.to.vertex.at);
    if (!place) return;
    const node = nodes.at(vertexOf(place));
    first.cuts.add(node);
    second.cuts.add(node);
    hasCrossings = true;
  });
  return { nodes: nodes.all, edges: edgesOf(segments), hasCrossings };
}

function segmentsOf({ points, lines, polygons }: Geography, operand: number, nodes: Nodes): Segment[] {
  const along = (path: Path, source: Source): Segment[] => {
    const stops = path.map((vertex) => nodes.at(vertex));
    if (source.kind === "line") for (const end of [stops[0], stops.at(-1)]) end?.ends.push(source);
    return pairsOf(stops).map(([from, to]) => ({ from, to, source, cuts: new Set() }));
  };
  return [
    ...points.map((point): Segment => {
      const [node, source] = [nodes.at(point), { kind: "point", operand } as const];
      node.ends.push(source);
      return { from: node, to: node, source, cuts: new Set() };
    }),
    ...lines.flatMap((line) => along(line, { kind: "line", operand })),
    ...polygons.flatMap((polygon) =>
      polygon.flatMap((ring) => along(closed(ring.vertices), { kind: "ring", operand, polygon, ring })),
    ),
  ];
}

/** Visits the pairs whose bounding balls overlap, by sweeping along one direction. */
function forEachNearPair(segments: readonly Segment[], visit: (first: Segment, second: Segment) => void): void {
  const balls = segments.map((segment) => {
    const [a, b] = [segment.from.vertex.at, segment.to.vertex.at];
    const centre = a.add(b).mul(0.5);
    // An arc of less than half a circle lies within the ball that has its chord for a diameter.
    const radius = chord(a, b) / 2 + SNAP_RADIUS;
    return { segment, centre, radius, start: centre.dot(SKEW) - radius };
  });
  balls.sort((a, b) => a.start - b.start);
  for (const [index, ball] of balls.entries()) {
    for (let next = index + 1; ; next++) {
      const other = balls[next];
      if (!other || other.start > ball.start + 2 * ball.radius) break;
      if (chord(ball.centre, other.centre) <= ball.radius + other.radius) visit(ball.segment, other.segment);
    }
  }
}

/** Cuts a segment where the other ends on it, and tells whether either end does. */
function cutAtEnds({ from, to, cuts }: Segment, other: Segment): boolean {
  let touches = false;
  for (const end of [other.from, other.to]) {
    if (end === from || end === to) {
      touches = true;
    } else if (from !== to && liesOnEdge(end.vertex.at, from.vertex.at, to.vertex.at)) {
      cuts.add(end);
      touches = true;
    }
  }
  return touches;
}

function edgesOf(segments: readonly Segment[]): Edge[] {
  const edges: Edge[] = [];
  for (const [order, { from: start, to: end, source, cuts }] of segments.entries()) {
    const reach = ({ vertex }: Node): number => chord(start.vertex.at, vertex.at);
    for (const [from, to] of pairsOf([start, ...[...cuts].sort((a, b) => reach(a) - reach(b)), end])) {
      if (from === to) continue;
      let edge = from.edges.find((known) => otherEnd(known, from) === to);
      if (!edge) {
        edge = { from, to, order, passes: [] };
        for (const list of [edges, from.edges, to.edges]) list.push(edge);
      }
      edge.passes.push({ source, isForward: edge.from === from });
    }
  }
  return edges;
}

export const otherEnd = ({ from, to }: Edge, node: Node): Node => (node === from ? to : from);

/** How many of a geography's polygons lie on each side of an edge. */
export interface Sides {
  readonly left: number;
  readonly right: number;
}

export function sidesOf(edges: readonly Edge[], { polygons }: Geography, operand: number): Map<Edge, Sides> {
  const sides = new Map<Edge, Sides>();
  let previous: Edge | undefined;
  let around = 0;
  for (const edge of edges) {
    const rings = edge.passes.flatMap(({ source, isForward }) =>
      source.kind === "ring" && source.operand === operand ? [{ polygon: source.polygon, isForward }] : [],
    );
    // Nothing can change at a node where no other edge comes in, so a whole run of edges takes one search.
    const continues = previous?.to === edge.from && edge.from.edges.length === 2;
    if (!continues) {
      const middle = middleOf(edge);
      const isOwn = (polygon: Polygon): boolean => rings.some((ring) => ring.polygon === polygon);
      around = polygons.filter((polygon) => !isOwn(polygon) && polygonHolds(polygon, middle)).length;
    }
    const forward = rings.filter(({ isForward }) => isForward).length;
    sides.set(edge, { left: around + forward, right: around + rings.length - forward });
    previous = edge;
  }
  return sides;
}

export const middleOf = ({ from, to }: Edge): Vector => from.vertex.at.add(to.vertex.at).normalize();

export type Location = "interior" | "boundary" | "exterior";

/** Where the pieces of an arrangement lie in one of its geographies. */
export class Labels {
  private readonly sides: ReadonlyMap<Edge, Sides>;

  constructor(
    { edges }: Arrangement,
    private readonly geography: Geography,
    private readonly operand: number,
  ) {
    this.sides = sidesOf(edges, geography, operand);
  }

  hasArea(edge: Edge, side: keyof Sides): boolean {
    return (this.sides.get(edge)?.[side] ?? 0) > 0;
  }

  /** For a node that has no edges. */
  hasAreaAround({ vertex }: Node): boolean {
    return this.geography.polygons.some((polygon) => polygonHolds(polygon, vertex.at));
  }

  ofEdge(edge: Edge): Location {
    const [left, right] = [this.hasArea(edge, "left"), this.hasArea(edge, "right")];
    if (left !== right) return "boundary";
    return left || edge.passes.some(({ source }) => source.operand === this.operand) ? "interior" : "exterior";
  }

  ofNode(node: Node): Location {
    const locations = node.edges.map((edge) => this.ofEdge(edge));
    const ends = node.ends.filter(({ operand }) => operand === this.operand);
    // An end where an even number of lines meet is no boundary: so a closed line has none.
    if (locations.includes("boundary") || ends.filter(({ kind }) => kind === "line").length % 2 === 1)
      return "boundary";
    const isInside =
      ends.length > 0 || (node.edges.length > 0 ? locations.includes("interior") : this.hasAreaAround(node));
    return isInside ? "interior" : "exterior";
  }
}
