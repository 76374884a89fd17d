import { counted, grouped } from "../../../base/wording.js";
import type { PageAction, PageRule, PageRuleUse } from "../../page-data.js";
import { actionLink } from "../action-parts.js";
import { html, type Child } from "../dom.js";
import { percent } from "../format.js";
import { card, heading, longList, meter, note } from "../parts.js";
import { actionAt, findAction, project } from "../project.js";

const HOW_TO_DECLARE = "A table lists them in its config, as rules: [{ name, reason, owner }].";

export function rulesView(): Child {
  const { rules } = project;
  return [
    heading("Rules", html("div", "facts", "The decisions that the tables carry out, why, and who answers for each.")),
    rules.length > 0 ? ruleCards(rules) : note(`There are no rules. ${HOW_TO_DECLARE}`),
  ];
}

/** Each with only its use in this table. */
export function rulesOf(table: PageAction): PageRule[] {
  return project.rules
    .map((rule) => ({ ...rule, uses: rule.uses.filter(({ action }) => actionAt(action) === table) }))
    .filter(({ uses }) => uses.length > 0);
}

export function rulesTab(table: PageAction): Child {
  const rules = rulesOf(table);
  return rules.length > 0 ? ruleCards(rules) : note(`This table has no rules. ${HOW_TO_DECLARE}`);
}

function ruleCards(rules: readonly PageRule[]): HTMLElement {
  return longList(rules, ({ name, reason, owner, uses }) => [
    card(name, html("span", "soft", `Owner: ${owner}`), html("p", "description", reason), uses.map(useRow)),
  ]);
}

function useRow({ action, when, input, touched }: PageRuleUse): HTMLElement {
  const table = actionAt(action);
  const counter = findAction(input);
  const count = touched && [
    html(
      "span",
      {},
      `${grouped(touched.rows)} of ${counted(touched.outOf, "row")}`,
      input && [" of ", counter ? actionLink(counter) : input],
      ` (${percent(touched.rows, touched.outOf)})`,
    ),
    meter(touched.rows / (touched.outOf || 1)),
  ];
  return html(
    "div",
    "use",
    table && actionLink(table, "rules"),
    html("code", "soft", when),
    when && html("span", "touched", count ?? html("span", "soft", "not counted yet")),
  );
}
