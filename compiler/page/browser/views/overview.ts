import { counted } from "../../../base/wording.js";
import { actionLink, stateCounts, summaryOf } from "../action-parts.js";
import { chartCards } from "../charts/chart.js";
import { html, type Child } from "../dom.js";
import { moment } from "../format.js";
import { card, heading, longList, note, stateMark } from "../parts.js";
import { isAssertion, needsAttention, project, stateOf } from "../project.js";

export function overview(): Child {
  const { actions, charts, rules, run } = project;
  const sizes = [
    counted(actions.filter(({ makesTable }) => makesTable).length, "table"),
    counted(actions.filter(isAssertion).length, "assertion"),
    rules.length > 0 && counted(rules.length, "rule"),
    run ? `last run ${moment(run.startedAt)}` : "not run yet",
  ];
  const hasFailure = actions.some((action) => stateOf(action) === "failed");
  return [
    heading("Overview", html("div", "facts", sizes.filter(Boolean).join(" · "), stateCounts(actions))),
    // After a failure the charts may show older rows, so it comes before them.
    hasFailure && attention(),
    chartCards(charts) || note("There are no charts. A table declares one in its config, as chart: { type, values }."),
    !hasFailure && attention(),
  ];
}

function attention(): Child {
  const troubled = project.actions.filter(needsAttention);
  const list = longList(troubled, (action) => [
    html(
      "div",
      "entry",
      stateMark(stateOf(action)),
      actionLink(action),
      html("span", "soft", action.outcome?.error?.message ?? summaryOf(action)),
    ),
  ]);
  return troubled.length > 0 && card("Needs attention", undefined, list);
}
