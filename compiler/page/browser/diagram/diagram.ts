import { button, html, svg, textWidth } from "../dom.js";
import { stateMark } from "../parts.js";
import { addTo } from "../project.js";
import { layOut, NODE_HEIGHT, reach, type Box, type Layout, type Link } from "./layout.js";

const NODE_WIDTH = { least: 110, most: 300, padding: 28, mark: 24 };
/** As in diagram.css. */
const FONTS = { title: "550 13px", subtitle: "11.5px" };

export interface NodeLook {
  readonly title: string;
  readonly subtitle: string;
  readonly state?: string;
  readonly href?: string;
  readonly onClick?: () => void;
  /** It is not among what was searched for. */
  readonly faded?: boolean;
}

export interface Diagram<Item> {
  readonly label: string;
  readonly items: readonly Item[];
  readonly chosen?: Item;
  readonly before: (item: Item) => readonly Item[];
  readonly lookOf: (item: Item) => NodeLook;
}

let latest: { shape: string; layout: Layout } | undefined;

/** Boxes joined from left to right. It is one stop for Tab, and the arrow keys move within it. */
export function diagram<Item>({ label, items, chosen, before, lookOf }: Diagram<Item>): HTMLElement {
  const positions = new Map(items.map((item, index) => [item, index]));
  const links = items.flatMap((item, to) =>
    before(item).flatMap((parent): Link[] => {
      const from = positions.get(parent);
      return from === undefined || from === to ? [] : [[from, to]];
    }),
  );
  const looks = items.map(lookOf);
  const layout = layoutOf(looks, links);
  const chosenAt = chosen === undefined ? undefined : positions.get(chosen);
  const lit = chosenAt === undefined ? undefined : connectedTo(chosenAt, links);
  const nodes = looks.map((look, index) => {
    const { x, y, width } = layout.boxes[index] ?? { x: 0, y: 0, width: 0 };
    const node = nodeOf({ ...look, faded: look.faded ?? (lit && !lit.has(index)) });
    Object.assign(node.style, { left: `${x - width / 2}px`, top: `${y - NODE_HEIGHT / 2}px`, width: `${width}px` });
    node.tabIndex = index === (chosenAt ?? 0) ? 0 : -1;
    node.ariaCurrent = index === chosenAt ? "true" : null;
    return node;
  });
  const lines = links.map(([from, to], index) =>
    svg("path", { d: layout.paths[index], class: lit?.has(from) && lit.has(to) && "lit" }),
  );
  const drawing = svg("svg", { width: layout.width, height: layout.height, "aria-hidden": "true" }, lines);
  const canvas = html("div", { class: "canvas", role: "group", "aria-label": label }, drawing, nodes);
  canvas.addEventListener("keydown", (event) => {
    if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
    event.preventDefault();
    const here = nodes.findIndex((node) => node === event.target);
    const next = nodes[stepFrom(here, event.key, layout.boxes, links) ?? here];
    for (const node of nodes) node.tabIndex = node === next ? 0 : -1;
    next?.focus();
  });
  return viewport(canvas, layout, nodes[chosenAt ?? 0]);
}

function layoutOf(looks: readonly NodeLook[], links: readonly Link[]): Layout {
  const widths = looks.map(widthOf);
  const shape = JSON.stringify([widths, links]);
  if (latest?.shape !== shape) latest = { shape, layout: layOut(widths, links) };
  return latest.layout;
}

function widthOf({ title, subtitle, state }: NodeLook): number {
  const text = Math.max(textWidth(title, FONTS.title), textWidth(subtitle, FONTS.subtitle));
  const width = text + NODE_WIDTH.padding + (state === undefined ? 0 : NODE_WIDTH.mark);
  return Math.min(NODE_WIDTH.most, Math.max(NODE_WIDTH.least, width));
}

function connectedTo(start: number, links: readonly Link[]): Set<number> {
  const [parents, children] = [new Map<number, number[]>(), new Map<number, number[]>()];
  for (const [from, to] of links) {
    addTo(parents, to, from);
    addTo(children, from, to);
  }
  return new Set(reach(start, { before: (at) => parents.get(at) ?? [], after: (at) => children.get(at) ?? [] }));
}

function nodeOf({ title, subtitle, state, href, onClick, faded }: NodeLook): HTMLElement {
  const node = html(
    href ? "a" : onClick ? "button" : "span",
    { class: faded ? "node faded" : "node", href, title, draggable: "false", "data-state": state },
    state !== undefined && stateMark(state),
    html("span", "words", html("span", "name", title), html("small", {}, subtitle)),
  );
  if (onClick) node.addEventListener("click", onClick);
  return node;
}

/** Where an arrow key leads: left and right along a link, up and down within a column. */
function stepFrom(here: number, key: string, boxes: readonly Box[], links: readonly Link[]): number | undefined {
  const { x, y } = boxes[here] ?? { x: 0, y: 0 };
  const where = (test: (box: Box) => boolean): number[] => boxes.flatMap((box, index) => (test(box) ? [index] : []));
  const orElse = (linked: number[], test: (box: Box) => boolean): number[] =>
    linked.length > 0 ? linked : where(test);
  const parents = links.filter(([, to]) => to === here).map(([from]) => from);
  const children = links.filter(([from]) => from === here).map(([, to]) => to);
  const candidates: Record<string, number[]> = {
    ArrowLeft: orElse(parents, (box) => box.x < x),
    ArrowRight: orElse(children, (box) => box.x > x),
    ArrowUp: where((box) => box.x === x && box.y < y),
    ArrowDown: where((box) => box.x === x && box.y > y),
  };
  const distanceTo = (index: number): number => Math.hypot((boxes[index]?.x ?? 0) - x, (boxes[index]?.y ?? 0) - y);
  return candidates[key]?.toSorted((a, b) => distanceTo(a) - distanceTo(b))[0];
}

const ZOOM = { least: 0.2, legible: 0.72, most: 1.6, step: 1.25 };

/** How a layout was last looked at, so that choosing another of its nodes moves nothing. */
const views = new WeakMap<Layout, { zoom?: number; left: number; top: number }>();

/** A window onto `canvas` that can be dragged and zoomed. It opens on `anchor`. */
export function viewport(canvas: HTMLElement, layout: Layout, anchor: HTMLElement | undefined): HTMLElement {
  const frame = html("div", { class: "viewport", tabindex: -1 }, canvas);
  const isKnown = views.has(layout);
  const view = views.get(layout) ?? { left: 0, top: 0 };
  views.set(layout, view);
  const fitting = (): number => Math.min(1, frame.clientWidth / layout.width, frame.clientHeight / layout.height);
  const zoomTo = (zoom: number): void => {
    view.zoom = Math.min(ZOOM.most, Math.max(ZOOM.least, zoom));
    canvas.style.zoom = String(view.zoom);
  };
  const zoomBy = (factor: number): void => zoomTo((view.zoom ?? 1) * factor);
  const controls = [
    { key: "-", label: "Zoom out", text: "−", act: () => zoomBy(1 / ZOOM.step) },
    { key: "+", label: "Zoom in", text: "+", act: () => zoomBy(ZOOM.step) },
    { key: "0", label: "Fit to the window", text: "Fit", act: () => zoomTo(fitting()) },
  ];

  frame.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (!ctrlKey && !metaKey) controls.find((control) => control.key === key)?.act();
  });
  frame.addEventListener("scroll", () => Object.assign(view, { left: frame.scrollLeft, top: frame.scrollTop }));
  frame.addEventListener("pointermove", ({ buttons, pointerType, movementX, movementY }) => {
    if (buttons === 1 && pointerType === "mouse") frame.scrollBy(-movementX, -movementY);
  });
  // By then the caller has put it on the page, and it has a size.
  queueMicrotask(() => {
    zoomTo(view.zoom ?? Math.max(ZOOM.legible, fitting()));
    frame.scrollTo(view.left, view.top);
    if (anchor) bringIntoView(anchor, frame, { always: !isKnown });
  });
  const buttons = controls.map(({ label, text, act }) => button({ "aria-label": label, title: label }, text, act));
  return html("div", "diagram", frame, html("div", "zoom", buttons));
}

/** Scrolls the frame alone, where `scrollIntoView` would move the whole page too. */
function bringIntoView(node: HTMLElement, frame: HTMLElement, { always }: { always: boolean }): void {
  const [inner, outer] = [node.getBoundingClientRect(), frame.getBoundingClientRect()];
  const isSeen =
    inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;
  if (isSeen && !always) return;
  frame.scrollBy(
    (inner.left + inner.right - outer.left - outer.right) / 2,
    (inner.top + inner.bottom - outer.top - outer.bottom) / 2,
  );
}
