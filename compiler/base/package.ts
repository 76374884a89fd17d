import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A path in sqlxc's own package. This file is two folders deep in it, whether it is bundled or not. */
export const packagePath = (path: string): string => join(__dirname, "../..", path);

export const SQLXC_VERSION = (JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as { version: string })
  .version;
