import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import Handlebars from "handlebars";
import { packagePath } from "../base/package.js";
import type { PageData } from "./page-data.js";

const packaged = (path: string): string => readFileSync(packagePath(path), "utf8");

const allowed = (inline: string): string => `'sha256-${createHash("sha256").update(inline).digest("base64")}'`;

export const renderPage = (data: PageData): string =>
  renderHtml({ bundle: "browser", title: data.title, data, talksToServer: data.live !== undefined });

interface Contents {
  /** The name that its script and its style have in dist/page. */
  readonly bundle: "browser" | "explore";
  readonly title: string;
  readonly data: unknown;
  readonly talksToServer: boolean;
}

/** A whole page. Its policy lets only its own script and style run, and lets it fetch only from its server, if at all. */
export function renderHtml({ bundle, title, data, talksToServer }: Contents): string {
  const [script, style] = [packaged(`dist/page/${bundle}.js`), packaged(`dist/page/${bundle}.css`)];
  const policy = [
    "default-src 'none'",
    `script-src ${allowed(script)}`,
    `style-src ${allowed(style)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    ...(talksToServer ? ["connect-src 'self'"] : []),
  ].join("; ");
  // With no "<" in it, nothing in the data can end its element.
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  return Handlebars.compile(packaged("templates/page.hbs"))({ title, policy, style, script, json });
}
