import { diagnosticAt, UserError, type Diagnostic, type Site } from "../../base/diagnostic.js";
import { formatPlace, placeOf, type SourceFile } from "../../base/source.js";
import { isRecord, type Problem } from "../../base/validate.js";
import type { Sandbox } from "./sandbox.js";
import { FILE_MARK, type GeneratedCode } from "./script.js";

const FRAME = new RegExp(`^ +at (?:.*?\\()?${FILE_MARK}(.+):(\\d+):(\\d+)\\)?$`, "gm");

/** V8 finds a call's position in time that grows with the file, so a huge file gets only so many exact ones. */
const MAX_LOOKUPS_A_FILE = 2000;

const isOwn = ({ file }: Pick<Site, "file">): boolean => !file.path.includes("node_modules/");

/** Gathers a compile's diagnostics, and finds where in the project's files running code is. */
export class Problems {
  /** The files whose code threw, even if the error lies in an include that they call. */
  readonly interrupted = new Set<string>();
  private readonly byIdentity = new Map<string, Diagnostic>();
  private readonly lookupsByFile = new Map<SourceFile, number>();
  private readonly codeByPath = new Map<string, GeneratedCode>();

  constructor(private readonly sandbox: Sandbox) {}

  get diagnostics(): Diagnostic[] {
    return [...this.byIdentity.values()];
  }

  get count(): number {
    return this.byIdentity.size;
  }

  /** Lets stack frames in `code` be traced to its file. */
  track(code: GeneratedCode): void {
    this.codeByPath.set(code.file.path, code);
  }

  /** Code often runs more than once, and its problem is kept the first time. */
  add(diagnostic: Diagnostic): void {
    const identity = `${diagnostic.place ? formatPlace(diagnostic.place) : ""} ${diagnostic.message}`;
    if (!this.byIdentity.has(identity)) this.byIdentity.set(identity, diagnostic);
  }

  report(site: Site, problem: Problem): void {
    this.add(diagnosticAt(site, problem));
  }

  /** Reports an error of the project's own making, at the code that is running. */
  reportHere(message: string): void {
    const site = this.runningSite();
    this.add({ code: "project-error", severity: "error", message, place: site && placeOf(site.file, site.range) });
  }

  /** The place in the project's own code that is running. */
  runningSite(): Site | undefined {
    return this.innermostCall(isOwn);
  }

  /** The call now under way in the file of `within`, or else `within` itself. */
  callSite(within: Site): Site {
    const lookups = this.lookupsByFile.get(within.file) ?? 0;
    if (lookups === MAX_LOOKUPS_A_FILE) return within;
    this.lookupsByFile.set(within.file, lookups + 1);
    return this.innermostCall(({ file }) => file.path === within.file.path) ?? within;
  }

  /** Reports what project code threw while we were evaluating `within`. */
  reportThrown(thrown: unknown, within: Site): void {
    this.interrupted.add(within.file.path);
    const { name, message, stack } = isRecord(thrown) ? thrown : ({} as Record<string, unknown>);
    const sites = this.sitesIn(stack);
    const site = sites.find(isOwn) ?? within;
    if (thrown instanceof UserError) {
      for (const diagnostic of thrown.diagnostics) this.add({ place: placeOf(site.file, site.range), ...diagnostic });
      return;
    }
    const caller = sites.find(({ file }) => file.path === within.file.path) ?? within;
    const cause = typeof message === "string" ? message : describeThrown(thrown);
    this.report(site, {
      code: "javascript-error",
      message: typeof name === "string" && name !== "Error" ? `${name}: ${cause}` : cause,
      hint:
        site.file.path === caller.file.path
          ? undefined
          : `It was reached from ${formatPlace(placeOf(caller.file, caller.range))}.`,
    });
  }

  private innermostCall(isWanted: (code: GeneratedCode) => boolean): Site | undefined {
    for (const call of this.sandbox.callers()) {
      const code = this.codeByPath.get(call.getFileName()?.replace(FILE_MARK, "") ?? "");
      if (code && isWanted(code)) return code.siteAt(call.getLineNumber() ?? 1, call.getColumnNumber() ?? 1);
    }
    return undefined;
  }

  /** Innermost first. */
  private sitesIn(stack: unknown): Site[] {
    if (typeof stack !== "string") return [];
    return [...stack.matchAll(FRAME)].flatMap(
      ([, path = "", line, column]) => this.codeByPath.get(path)?.siteAt(Number(line), Number(column)) ?? [],
    );
  }
}

const describeThrown = (thrown: unknown): string => (isRecord(thrown) ? "An object was thrown." : String(thrown));
