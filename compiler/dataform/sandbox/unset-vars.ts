import type { Diagnostic, Site } from "../../base/diagnostic.js";
import { placeOf } from "../../base/source.js";
import type { Sql } from "../../base/sql.js";
import { didYouMean } from "../../base/validate.js";
import type { Action } from "../../model/action.js";
import type { Problems } from "./problems.js";

// Code may well read a var that is not set, and fall back on a default. It is a mistake only when JavaScript then
// writes the text "undefined" into an action. So such reads are noted, and matched with that text afterwards.

const UNDEFINED = "undefined";

/** JavaScript itself asks any object for these. */
const PROTOCOL_KEYS = ["toJSON", "then"];

interface Read {
  readonly name: string;
  readonly site: Site;
  /** The file that was being loaded, or whose action was being evaluated. */
  readonly during: string;
}

/** Text that code gave an action, and the `${}` or the call that gave it, if that is known. */
interface Written {
  readonly text: string;
  readonly site?: Site;
}

/** Warns of vars that are not set, and that end up in SQL or in a config. */
export class UnsetVars {
  private readonly reads = new Map<string, Read>();

  /** `current` gives the file or the action whose code is running. */
  constructor(
    private readonly vars: object,
    private readonly problems: Problems,
    current: () => Site | undefined,
  ) {
    // Only a key that the object lacks reaches its prototype.
    const get = (base: object, name: string | symbol): unknown => {
      if (typeof name === "string" && !(name in base) && !PROTOCOL_KEYS.includes(name)) this.note(name, current());
      return Reflect.get(base, name);
    };
    Object.setPrototypeOf(vars, new Proxy({}, { get }));
  }

  /** Ends the watch, and gives the actions with the warnings that are about them. */
  report(actions: readonly Action[]): Action[] {
    Object.setPrototypeOf(this.vars, Object.prototype);
    if (this.reads.size === 0) return [...actions];
    return actions.map((action) => {
      const reads = new Set(undefinedIn(action).flatMap((written) => this.causesOf(written, action)));
      const unsetVars = [...reads].map((read) => this.warningOf(read));
      for (const warning of unsetVars) this.problems.add(warning);
      return reads.size > 0 ? { ...action, unsetVars } : action;
    });
  }

  private note(name: string, within: Site | undefined): void {
    if (!within) return;
    const during = within.file.path;
    if (this.reads.has(`${during} ${name}`)) return;
    this.reads.set(`${during} ${name}`, { name, during, site: this.problems.runningSite() ?? within });
  }

  /** The reads that are closest to the text: in its own `${}`, else for its own file, else as an include loaded. */
  private causesOf({ text, site }: Written, action: Action): Read[] {
    const reads = [...this.reads.values()];
    const own = reads.filter(({ during }) => during === action.place.file);
    const code = site?.file.text.slice(site.range.start, site.range.end) ?? "";
    if (code.includes(UNDEFINED) && text !== UNDEFINED) return [];
    const shared = reads.filter(({ during }) => during.startsWith("includes/"));
    const looksMisspelt = ({ name }: Read): boolean => this.suggestionFor(name) !== undefined;
    const candidates = [
      own.filter(({ name }) => code.match(/\w+/g)?.includes(name)),
      own.filter(looksMisspelt),
      shared.filter(looksMisspelt),
      // The word may be the author's own, as in a JavaScript function's body.
      own.filter((read) => text === UNDEFINED || !read.site.file.text.includes(UNDEFINED)),
      text === UNDEFINED ? shared : [],
    ];
    return candidates.find((found) => found.length > 0) ?? [];
  }

  private suggestionFor(name: string): string | undefined {
    return didYouMean(name, Object.keys(this.vars));
  }

  private warningOf({ name, site }: Read): Diagnostic {
    return {
      code: "unset-var",
      severity: "warning",
      message: `The var ${name} is not set, so the text "undefined" is written into the SQL or a config.`,
      hint: this.suggestionFor(name) ?? `Set it under vars in the settings, or pass --vars=${name}=VALUE.`,
      place: placeOf(site.file, site.range),
    };
  }
}

/** All the texts in an action, or in a part of one, that code produced and that hold the word. */
function undefinedIn(value: unknown): Written[] {
  if (typeof value === "string") return value.includes(UNDEFINED) ? [{ text: value }] : [];
  if (typeof value !== "object" || value === null) return [];
  if ("text" in value && "origins" in value) return undefinedInSql(value as Sql);
  return Object.entries(value).flatMap(([key, member]) => (IS_PROSE.test(key) ? [] : undefinedIn(member)));
}

const IS_PROSE = /^(?:place|description|reason|metadata|jitCode|contents)$/;

function undefinedInSql({ text, origins }: Sql): Written[] {
  if (!text.includes(UNDEFINED)) return [];
  return origins.flatMap((origin, index) => {
    const piece = text.slice(origin.offset, origins[index + 1]?.offset);
    return "file" in origin && !origin.verbatim && piece.includes(UNDEFINED) ? [{ text: piece, site: origin }] : [];
  });
}
