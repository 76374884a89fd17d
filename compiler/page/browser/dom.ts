// Every element is made here, and strings only ever become text nodes, so nothing in a project can turn into markup.

export type Child = Node | string | false | undefined | readonly Child[];

type Attributes = Readonly<Record<string, string | number | false | undefined>>;

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

function nodesOf(child: Child): (Node | string)[] {
  if (child === false || child === undefined) return [];
  return typeof child === "string" || child instanceof Node ? [child] : child.flatMap(nodesOf);
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren();
  for (const node of nodesOf(children)) parent.append(node);
}

function setUp(made: HTMLElement | SVGElement, attributes: Attributes, children: Child[]): void {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === undefined) continue;
    // The page's policy forbids style attributes, but not this.
    if (name.startsWith("--")) made.style.setProperty(name, String(value));
    else made.setAttribute(name, String(value));
  }
  fill(made, children);
}

/** A string in place of the attributes is the class. An attribute named `--x` is a CSS variable. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  setUp(made, typeof attributes === "string" ? { class: attributes } : attributes, children);
  return made;
}

export function svg(tag: keyof SVGElementTagNameMap, attributes: Attributes, ...children: Child[]): SVGElement {
  const made = document.createElementNS(SVG_NAMESPACE, tag);
  setUp(made, attributes, children);
  return made;
}

export function button(attributes: Attributes, label: Child, onClick: () => void): HTMLButtonElement {
  const made = html("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", onClick);
  return made;
}

let ruler: CanvasRenderingContext2D | null;

/** How many pixels the text takes in the page's typeface. `font` is a size, after any weight. */
export function textWidth(text: string, font: string): number {
  ruler ??= html("canvas").getContext("2d");
  if (!ruler) return Infinity;
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(ruler.measureText(text).width);
}
