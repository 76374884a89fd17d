import { siteOfKey, type Site } from "../../base/diagnostic.js";
import { placeOf } from "../../base/source.js";
import { flag, listOf, parsedBy, record, text, type Keys, type ReadKeys } from "../../base/validate.js";
import type { Rule } from "../../model/action.js";
import type { Builder } from "../actions/builder.js";
import { statementFrom, type Context, type Contextable } from "../actions/contextable.js";
import type { Names } from "../actions/names.js";
import { configReference } from "./reference.js";

type WrittenCondition = string | ((ctx: { ref(...name: string[]): string }) => string);

const condition = parsedBy<NonNullable<Contextable>, WrittenCondition>(
  "a SQL condition, or a function of ctx that gives one",
  (value) => (typeof value === "string" || typeof value === "function" ? value : undefined),
);

const RULE_KEYS = {
  name: { shape: text, about: "The rule, in a few words." },
  reason: { shape: text, about: "Why the rule exists." },
  owner: { shape: text, about: "The team that decides on it." },
  when: { shape: condition, about: "A SQL condition that is true for the rows that the rule touches." },
  input: { shape: configReference, about: "The table whose rows the condition is about, if not this one." },
  setAside: { shape: flag, about: "Sends the rows that the rule touches to the error table." },
  duplicates: { shape: flag, about: "The rows that the rule touches are duplicates, which are removed." },
} as const satisfies Keys;

type WrittenRule = ReadKeys<typeof RULE_KEYS>;

export const ruleList = listOf(record(RULE_KEYS));

const REQUIRED_KEYS = ["name", "reason", "owner"] as const;

/** The rules of a table's config. What their conditions read becomes a dependency of the table. */
export function rulesOf(table: Builder, context: Context, names: Names): Rule[] | undefined {
  const written = table.options.rules ?? [];
  const rules = written.flatMap((rule, index): Rule[] => {
    const { name, reason, owner, when, setAside, duplicates } = rule;
    const site = siteOfRule(table, name);
    const problem = problemWith(rule, written.slice(0, index)) ?? screeningProblem(rule, table);
    if (problem) table.session.problems.report(site, { code: "bad-rule", message: problem });
    if (problem || !name || !reason || !owner) return [];
    const input = rule.input && names.find(rule.input, (unknown) => table.session.problems.report(site, unknown));
    const isOther = input && input !== table;
    if (isOther && rule.input) table.proto.dependencyTargets.push(rule.input);
    return [
      {
        name,
        reason,
        owner,
        when: when ? statementFrom(when, context, site) : undefined,
        input: isOther ? names.targetOf(input) : undefined,
        setAside,
        duplicates,
        place: placeOf(site.file, site.range),
      },
    ];
  });
  return rules.length > 0 ? rules : undefined;
}

function problemWith(rule: WrittenRule, earlier: readonly WrittenRule[]): string | undefined {
  const missing = REQUIRED_KEYS.filter((key) => !rule[key]?.trim());
  const subject = rule.name ? `The rule "${rule.name}"` : `Rule ${earlier.length + 1}`;
  if (missing.length > 0) return `${subject} needs ${missing.join(" and ")}.`;
  if (rule.input && !rule.when) return `${subject} has an input, but no condition in when.`;
  return earlier.some(({ name }) => name === rule.name) ? `${subject} is listed twice.` : undefined;
}

function screeningProblem(rule: WrittenRule, { kind, options }: Builder): string | undefined {
  const { name, when, input, setAside, duplicates } = rule;
  if (!setAside && !duplicates) return undefined;
  const subject = `The rule "${name}"`;
  if (setAside && duplicates) return `${subject} can have setAside or duplicates, but not both.`;
  if (!when) return `${subject} needs a condition in when, for the rows that it takes away.`;
  if (!options.errors)
    return `${subject} takes rows away, so its table needs errors, as in errors: { tolerance: "1%" }.`;
  if (!input) return undefined;
  if (setAside) return `${subject} sets aside rows of its own table, so it cannot have an input.`;
  const counting = options.rules?.filter((other) => other.duplicates && other.input) ?? [];
  const isOnlyOne = kind === "table" && counting.length === 1;
  return isOnlyOne
    ? undefined
    : `${subject} counts duplicates in an input, which only one rule of a plain table can do.`;
}

/** Where the rule's name is written, or for a rule from an include, the key that lists it. */
function siteOfRule(table: Builder, name: string | undefined): Site {
  const { file, range } = siteOfKey(table.site, ["rules"]);
  const start = name ? file.text.indexOf(name, range.start) : -1;
  return { file, range: name && start >= 0 ? { start, end: start + name.length } : range };
}
