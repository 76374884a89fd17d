// Bundles the browser's code and styles: a script and a style for the page of `sqlxc docs`, and for `sqlxc explore`.
import { readFileSync } from "node:fs";
import { build } from "esbuild-wasm";

const BUNDLES = [
  { out: "browser", script: "main.ts", style: "styles/index.css", libraries: ["@dagrejs/dagre", "@dagrejs/graphlib"] },
  { out: "explore", script: "explore/main.ts", style: "styles/explore.css", libraries: [] },
];

const licenceOf = (name) => `/*! ${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/`;

for (const { out, script, style, libraries } of BUNDLES) {
  await build({
    entryPoints: [script, style].map((path) => ({ in: `compiler/page/browser/${path}`, out })),
    outdir: "dist/page",
    bundle: true,
    minify: true,
    target: "es2023",
    legalComments: "none",
    banner: { js: libraries.map(licenceOf).join("\n") },
    logLevel: "warning",
  });
}
