// How two geographies lie to each other, and how far apart.
import { arrange, Labels, type Location } from "./arrangement.js";
import { isEmpty, isFullGlobe, pathsOf, polygonHolds, type Geography, type Path } from "./geography.js";
import { arc, chord, coincide, nearestOnEdge, pairsOf, SNAP_RADIUS, type Vector } from "./sphere.js";

/** For each piece of the sphere that matters, where it lies in the first geography and in the second. */
type Meeting = readonly (readonly [Location, Location])[];

function meet(first: Geography, second: Geography): Meeting {
  const arrangement = arrange([first, second]);
  const [a, b] = [new Labels(arrangement, first, 0), new Labels(arrangement, second, 1)];
  const ofArea = (isInside: boolean): Location => (isInside ? "interior" : "exterior");
  return [
    ...arrangement.nodes.map((node) => [a.ofNode(node), b.ofNode(node)] as const),
    ...arrangement.edges.flatMap((edge) => [
      [a.ofEdge(edge), b.ofEdge(edge)] as const,
      ...(["left", "right"] as const).map(
        (side) => [ofArea(a.hasArea(edge, side)), ofArea(b.hasArea(edge, side))] as const,
      ),
    ]),
    // With no edges there are no sides to tell of the rest of the sphere.
    ...(arrangement.edges.length === 0 ? [[ofArea(isFullGlobe(first)), ofArea(isFullGlobe(second))] as const] : []),
  ];
}

/** Only the pieces that lie in the second geography. Points are placed one by one, which is what makes a join quick. */
function meetWithin(first: Geography, second: Geography): Meeting {
  const places = onlyPoints(second) ? second.points.map(({ at }) => locateOffOutline(first, at)) : [undefined];
  if (places.every((place) => place !== undefined)) return places.map((place) => [place, "interior"]);
  return meet(first, second).filter(([, inSecond]) => inSecond !== "exterior");
}

const onlyPoints = ({ lines, polygons }: Geography): boolean => lines.length + polygons.length === 0;

function locateOffOutline(geography: Geography, place: Vector): Location | undefined {
  const near = nearestOnOutline(geography, place, 2 * SNAP_RADIUS);
  if (near && coincide(near, place)) return undefined;
  return geography.polygons.some((polygon) => polygonHolds(polygon, place)) ? "interior" : "exterior";
}

const meetEitherWay = (a: Geography, b: Geography): Meeting => (onlyPoints(a) ? meetWithin(b, a) : meetWithin(a, b));
const shares = (meeting: Meeting): boolean => meeting.some(([inFirst]) => inFirst !== "exterior");
const sharesInterior = (meeting: Meeting): boolean => meeting.some(([a, b]) => a === "interior" && b === "interior");
const staysInside = (meeting: Meeting): boolean => meeting.length > 0 && meeting.every(([a]) => a !== "exterior");

export const intersects = (a: Geography, b: Geography): boolean => !areFarApart(a, b) && shares(meetEitherWay(a, b));
export const covers = (a: Geography, b: Geography): boolean => !areFarApart(a, b) && staysInside(meetWithin(a, b));
export const equals = (a: Geography, b: Geography): boolean =>
  (isEmpty(a) && isEmpty(b)) || (covers(a, b) && covers(b, a));

export function contains(a: Geography, b: Geography): boolean {
  const meeting = areFarApart(a, b) ? [] : meetWithin(a, b);
  return staysInside(meeting) && sharesInterior(meeting);
}

export function touches(a: Geography, b: Geography): boolean {
  const meeting = areFarApart(a, b) ? [] : meetEitherWay(a, b);
  return shares(meeting) && !sharesInterior(meeting);
}

/** A ball in space, which holds a stretch of outline. */
interface Ball {
  readonly centre: Vector;
  readonly radius: number;
}

interface Outline {
  /** Holds the whole geography, its areas included. Absent if that is empty or very large. */
  readonly whole?: Ball;
  readonly stretches: readonly (Ball & { readonly edges: readonly (readonly [Vector, Vector])[] })[];
}

const EDGES_PER_STRETCH = 32;
const outlines = new WeakMap<Geography, Outline>();

/** A cap smaller than a hemisphere holds every edge between its places. The radius of a larger one is infinite. */
function ballAround(path: Path): Ball {
  const centre = (path[path.length >> 1] as Path[number]).at;
  const radius = path.reduce((most, { at }) => Math.max(most, chord(centre, at)), 0);
  return { centre, radius: radius < 1.4 ? radius : Infinity };
}

function outlineOf(geography: Geography): Outline {
  let outline = outlines.get(geography);
  if (!outline) {
    const paths = pathsOf(geography);
    const stretches = paths.flatMap((path) =>
      Array.from({ length: Math.max(1, Math.ceil((path.length - 1) / EDGES_PER_STRETCH)) }, (_, index) => {
        const stretch = path.slice(index * EDGES_PER_STRETCH, (index + 1) * EDGES_PER_STRETCH + 1);
        const places = stretch.map(({ at }) => at);
        return { ...ballAround(stretch), edges: pairsOf(places.length > 1 ? places : [...places, ...places]) };
      }),
    );
    const isBounded = paths.length > 0 && geography.polygons.every(([shell]) => shell?.isCounterClockwise);
    outline = { whole: isBounded ? ballAround(paths.flat()) : undefined, stretches };
    outlines.set(geography, outline);
  }
  return outline;
}

function areFarApart(a: Geography, b: Geography): boolean {
  const ballOf = (geography: Geography): Ball | undefined =>
    onlyPoints(geography) && geography.points.length === 1 ? ballAround(geography.points) : outlineOf(geography).whole;
  const [first, second] = [ballOf(a), ballOf(b)];
  return !!first && !!second && chord(first.centre, second.centre) > first.radius + second.radius + SNAP_RADIUS;
}

/** The nearest place on the points, lines and rings, if there is one within a chord of `reach`. */
function nearestOnOutline(geography: Geography, place: Vector, reach = Infinity): Vector | undefined {
  let nearest: Vector | undefined;
  for (const { centre, radius, edges } of outlineOf(geography).stretches) {
    if (chord(place, centre) - radius > reach) continue;
    for (const [a, b] of edges) {
      if (chord(place, a) - chord(a, b) > reach) continue;
      const candidate = a === b ? a : nearestOnEdge(place, a, b);
      const gap = chord(place, candidate);
      if (gap < reach) [nearest, reach] = [candidate, gap];
    }
  }
  return nearest;
}

/** The nearest pair of places on two geographies that do not intersect. One of the two is always a vertex. */
export function nearestPair(a: Geography, b: Geography): readonly [Vector, Vector] | undefined {
  let pair: [Vector, Vector] | undefined;
  const search = (from: Geography, to: Geography): void => {
    for (const { at } of pathsOf(from).flat()) {
      const found = nearestOnOutline(to, at, pair && chord(...pair));
      if (found) pair = from === a ? [at, found] : [found, at];
    }
  };
  if (!onlyPoints(b) || onlyPoints(a)) search(a, b);
  if (!onlyPoints(a)) search(b, a);
  return pair;
}

/** In radians. Undefined if either is empty. */
export function distance(a: Geography, b: Geography): number | undefined {
  const [[p], [q]] = [a.points, b.points];
  const arePoints = [a, b].every((geography) => onlyPoints(geography) && geography.points.length === 1);
  if (arePoints && p && q) return arc(p.at, q.at);
  if (intersects(a, b)) return 0;
  const pair = nearestPair(a, b);
  return pair && arc(...pair);
}
