import { button, svg } from "./dom.js";

const STORAGE_KEY = "sqlxc-theme";
const root = document.documentElement;

/** A browser may deny a file its storage. The choice then lasts until the page is closed. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

function switchTheme(): void {
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = isDark ? "light" : "dark";
  root.dataset.theme = theme;
  withStorage((storage) => storage.setItem(STORAGE_KEY, theme));
}

/** The page follows the system until this is pressed. */
export function themeButton(): HTMLElement {
  withStorage((storage) => (root.dataset.theme = storage.getItem(STORAGE_KEY) ?? ""));
  const icon = svg(
    "svg",
    { viewBox: "0 0 16 16", width: 16, height: 16, "aria-hidden": "true" },
    svg("circle", { cx: 8, cy: 8, r: 6.5, fill: "none", stroke: "currentColor", "stroke-width": 1.4 }),
    svg("path", { d: "M8 1.5a6.5 6.5 0 0 1 0 13z", fill: "currentColor" }),
  );
  const label = "Switch between light and dark";
  return button({ class: "icon", "aria-label": label, title: label }, icon, switchTheme);
}
