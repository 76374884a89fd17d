// Union, intersection and difference. The pieces of an arrangement that belong to the result are joined into rings and
// lines by the rules of S2's builder, which keep an untouched shape's vertices in the order that they came in.
import { arrange, Labels, otherEnd, type Edge, type Node } from "./arrangement.js";
import { EMPTY, gather, isFullGlobe, Ring, type Geography, type Path, type Polygon } from "./geography.js";
import { cellOf, clockwiseAngle, type Vertex } from "./sphere.js";

/** Whether a place is in the result, given whether it is in each input. */
type Rule = (inFirst: boolean, inSecond: boolean) => boolean;

interface Step {
  readonly edge: Edge;
  readonly from: Node;
  readonly to: Node;
}

export const intersection = (a: Geography, b: Geography): Geography => overlay(a, b, (inA, inB) => inA && inB);
export const difference = (a: Geography, b: Geography): Geography => overlay(a, b, (inA, inB) => inA && !inB);

/** The inputs may overlap themselves too. */
export const union = (geographies: readonly Geography[]): Geography =>
  overlay(gather(geographies), EMPTY, (inA) => inA);

function overlay(first: Geography, second: Geography, keeps: Rule): Geography {
  const arrangement = arrange([first, second]);
  const [a, b] = [new Labels(arrangement, first, 0), new Labels(arrangement, second, 1)];
  const hasArea = (edge: Edge, side: "left" | "right"): boolean => keeps(a.hasArea(edge, side), b.hasArea(edge, side));

  const outline: Step[] = [];
  const lineEdges = new Set<Edge>();
  const covered = new Set<Node>();
  for (const edge of arrangement.edges) {
    const [left, right] = [hasArea(edge, "left"), hasArea(edge, "right")];
    const isLine = !left && !right && keeps(a.ofEdge(edge) !== "exterior", b.ofEdge(edge) !== "exterior");
    if (left !== right) outline.push(stepFrom(left ? edge.from : edge.to, edge));
    if (isLine) lineEdges.add(edge);
    if (left || right || isLine) covered.add(edge.from).add(edge.to);
  }

  const isPoint = (node: Node): boolean =>
    !covered.has(node) &&
    keeps(a.ofNode(node) !== "exterior", b.ofNode(node) !== "exterior") &&
    !(node.edges.length === 0 && keeps(a.hasAreaAround(node), b.hasAreaAround(node)));
  // A result with no outline has either no area or all of it.
  const [anyEdge] = arrangement.edges;
  const isFull =
    outline.length === 0 && (anyEdge ? hasArea(anyEdge, "left") : keeps(isFullGlobe(first), isFullGlobe(second)));
  return {
    points: inCellOrder(arrangement.nodes.filter(isPoint)).map(({ vertex }) => vertex),
    lines: joinLines(lineEdges),
    polygons: isFull ? [[]] : nest(joinRings(outline)),
  };
}

const stepFrom = (from: Node, edge: Edge): Step => ({ edge, from, to: otherEnd(edge, from) });

function inCellOrder<T extends { readonly vertex: Vertex }>(items: readonly T[]): readonly T[] {
  if (items.length < 2) return items;
  const keyed = items.map((item) => ({ item, cell: cellOf(item.vertex) }));
  return keyed.sort((a, b) => Number(a.cell - b.cell)).map(({ item }) => item);
}

/** Follows the outline, always by the sharpest left turn, and closes a ring whenever it comes back to a node. */
function joinRings(outline: readonly Step[]): Ring[] {
  const unused = new Map(outline.map((step) => [step.edge, step]));
  const stepAfter = ({ from, to }: Step): Step | undefined => {
    const onward = to.edges.flatMap((edge) => unused.get(edge) ?? []).filter((step) => step.from === to);
    const turn = (step: Step): number => clockwiseAngle(from.vertex.at, to.vertex.at, step.to.vertex.at);
    return onward.sort((a, b) => turn(a) - turn(b))[0];
  };

  const loops: Step[][] = [];
  for (const start of unused.values()) {
    const trail: Step[] = [];
    const visited = new Map<Node, number>();
    for (let step: Step | undefined = start; step; step = trail.length > 0 ? stepAfter(step) : undefined) {
      unused.delete(step.edge);
      visited.set(step.from, trail.push(step) - 1);
      const since = visited.get(step.to);
      if (since === undefined) continue;
      const loop = trail.splice(since);
      for (const { from } of loop) visited.delete(from);
      loops.push(withLatestEdgeLast(loop));
    }
  }
  loops.sort(([a], [b]) => (a?.edge.order ?? 0) - (b?.edge.order ?? 0));
  return loops.map((loop) => new Ring(loop.map(({ from }) => from.vertex)));
}

function withLatestEdgeLast(loop: readonly Step[]): Step[] {
  const latest = loop.reduce((most, { edge }) => Math.max(most, edge.order), 0);
  const start =
    1 + loop.findIndex(({ edge }, at) => edge.order === latest && loop[(at + 1) % loop.length]?.edge.order !== latest);
  return [...loop.slice(start), ...loop.slice(0, start)];
}

/** Gives each hole to the smallest shell around it. Holes in no shell are those of a polygon that wraps the globe. */
function nest(rings: readonly Ring[]): Polygon[] {
  const polygons = rings.filter((ring) => ring.isCounterClockwise).map((shell) => ({ shell, holes: [] as Ring[] }));
  const outermost: Ring[] = [];
  for (const hole of rings.filter((ring) => !ring.isCounterClockwise)) {
    const [a, b] = hole.vertices as [Vertex, Vertex];
    const onHole = a.at.add(b.at).normalize();
    const around = polygons.filter(({ shell }) => shell.encloses(onHole));
    const [owner] = around.sort((x, y) => x.shell.loop.area() - y.shell.loop.area());
    (owner?.holes ?? outermost).push(hole);
  }
  return [...(outermost.length > 0 ? [outermost] : []), ...polygons.map(({ shell, holes }) => [shell, ...holes])];
}

/** Joins edges into as few lines as can be, taking them in the order and direction of the input where there is a choice. */
function joinLines(unused: Set<Edge>): Path[] {
  const unusedAt = (node: Node): Edge[] => node.edges.filter((edge) => unused.has(edge));
  const isLooseEnd = (node: Node): boolean => unusedAt(node).length % 2 === 1;
  const walk = (start: Node): { order: number; nodes: Node[] } => {
    const nodes = [start];
    let order: number | undefined;
    for (let node = start; ;) {
      const choices = unusedAt(node);
      const edge = choices.find(({ from }) => from === node) ?? choices[0];
      if (!edge) return { order: order ?? 0, nodes };
      unused.delete(edge);
      order ??= edge.from === node ? edge.order : Number.MAX_SAFE_INTEGER;
      node = otherEnd(edge, node);
      nodes.push(node);
    }
  };

  const lines: ReturnType<typeof walk>[] = [];
  for (const { from } of unused) if (isLooseEnd(from)) lines.push(walk(from));
  for (const to of inCellOrder([...unused].map((edge) => edge.to).filter(isLooseEnd))) {
    if (isLooseEnd(to)) lines.push(walk(to));
  }
  // What remains are loops. Each goes into a line that it touches, or else stands alone.
  const withLoops = (nodes: readonly Node[]): Node[] =>
    nodes.flatMap((node) => (unusedAt(node).length > 0 ? withLoops(walk(node).nodes) : [node]));
  for (const line of lines) line.nodes = withLoops(line.nodes);
  for (const { from, order } of unused) lines.push({ order, nodes: withLoops([from]) });
  return lines.sort((a, b) => a.order - b.order).map(({ nodes }) => nodes.map(({ vertex }) => vertex));
}
