import { posix } from "node:path";
import { startOf, unlessThrown, UserError, type Site } from "../base/diagnostic.js";
import type { SourceFile } from "../base/source.js";
import { findLayout, stemOf } from "../dataform/project/layout.js";
import { findModule } from "../dataform/sandbox/find-module.js";
import type { Token } from "../dataform/sqlx/javascript.js";
import { codeOf, isScript, ownersOf, valueOf } from "../dataform/sqlx/regions.js";
import type { Snapshot } from "./snapshot.js";

/** A file that code loads, or one of the things that it exports. */
export interface Exported {
  readonly path: string;
  readonly member?: string;
}

const DECLARING_WORDS = new Set(["function", "class", "const", "let", "var"]);
const STARTS_BINDING = new Set(["const", "let", "var", "import"]);

/** The includes, by the name of their global. */
export function includesOf({ files }: Snapshot): Map<string, string> {
  return new Map(findLayout(files).includes.map((path) => [stemOf(path), path]));
}

/** Tells what the tokens of one file have from other files. */
export class Imports {
  private readonly byName = new Map<string, Exported>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly file: SourceFile,
    private readonly tokens: readonly Token[],
    includes = includesOf(snapshot),
  ) {
    for (const [name, path] of includes) this.byName.set(name, { path });
    for (const name of declaredNames(tokens)) this.byName.delete(name);
    tokens.forEach((_, index) => this.noteBindings(index));
  }

  at(index: number): Exported | undefined {
    const token = this.tokens[index];
    if (token?.kind !== "name") return this.requiredAt(index);
    const [first, ...rest] = [...ownersOf(this.tokens, index), token.text];
    const isKey = this.tokens[index + 1]?.text === ":" && ["{", ","].includes(this.tokens[index - 1]?.text ?? "{");
    const isMember = this.tokens[index - 1]?.text === ".";
    const found = isKey || (isMember && rest.length === 0) ? undefined : this.byName.get(first);
    return found && { path: found.path, member: rest.at(-1) ?? found.member };
  }

  /** The file that the string at `index` loads. */
  private requiredAt(index: number): Exported | undefined {
    const { tokens } = this;
    const token = tokens[index];
    const isRequest = tokens[index - 2]?.text === "require" || tokens[index - 1]?.text === "from";
    if (token?.kind !== "string" || !isRequest) return undefined;
    const folder = posix.dirname(this.file.path);
    const path = unlessThrown(UserError, () => findModule(this.snapshot.files, valueOf(token), folder));
    return path === undefined ? undefined : { path };
  }

  /** Notes the names of `const a = require(...)`, `const { b } = require(...)` and their like with `import`. */
  private noteBindings(request: number): void {
    const { tokens } = this;
    const required = this.requiredAt(request);
    const start = required ? tokens.findLastIndex(({ text }, at) => at < request && STARTS_BINDING.has(text)) : -1;
    const written = start < 0 ? [] : tokens.slice(start + 1, request);
    const sign = written.findIndex(({ text }) => text === "=" || text === "from");
    if (!required || !["require", undefined].includes(written[sign + 1]?.text) || written.length > sign + 3) return;
    const pattern = written.slice(0, sign);
    const picksMembers = pattern[0]?.text === "{";
    pattern.forEach(({ kind, text }, at) => {
      const isRenamed = [":", "as"].includes(pattern[at - 1]?.text ?? "");
      const member = picksMembers ? (isRenamed ? pattern[at - 2]?.text : text) : undefined;
      if (kind === "name" && text !== "as") this.byName.set(text, { path: required.path, member });
    });
  }
}

const isDeclared = (tokens: readonly Token[], index: number): boolean =>
  tokens[index]?.kind === "name" && DECLARING_WORDS.has(tokens[index - 1]?.text ?? "");

export function declaredNames(tokens: readonly Token[]): string[] {
  return tokens.filter((_, index) => isDeclared(tokens, index)).map(({ text }) => text);
}

/** Where a file declares a name, or else first gives a key or an export that name. */
export function declarationOf(tokens: readonly Token[], name: string): Token | undefined {
  const isKey = (at: number): boolean =>
    [":", "(", "="].includes(tokens[at + 1]?.text ?? "") &&
    (["{", ","].includes(tokens[at - 1]?.text ?? "") || ownersOf(tokens, at).at(-1) === "exports");
  return (
    tokens.find(({ text }, at) => text === name && isDeclared(tokens, at)) ??
    tokens.find((token, at) => valueOf(token) === name && isKey(at))
  );
}

export function siteOfExport(snapshot: Snapshot, { path, member }: Exported): Site | undefined {
  const file = snapshot.source(path);
  const range = file && member !== undefined && declarationOf(codeOf(file), member);
  return range ? { file, range } : file && startOf(file);
}

/** Every use of the file or its member in the project's own code. */
export function usesOfExport(snapshot: Snapshot, { path, member }: Exported): Site[] {
  const includes = includesOf(snapshot);
  const paths = [...snapshot.files.list("includes").filter(isScript), ...findLayout(snapshot.files).definitions];
  return paths.flatMap((user) => {
    const file = snapshot.source(user);
    if (!file?.text.includes(member ?? stemOf(path))) return [];
    const tokens = codeOf(file);
    const imports = new Imports(snapshot, file, tokens, includes);
    const isUse = ({ text }: Token, index: number): boolean => {
      if (user === path) return text === member && tokens[index - 1]?.text !== ".";
      const found = imports.at(index);
      return found?.path === path && found.member === member;
    };
    return tokens.filter(isUse).map((range) => ({ file, range }));
  });
}
