// The page of `sqlxc explore`: the workbench for one table or file, or else the list of those that can be opened.

import type { Choice, Problem, Start } from "../../explore/api.js";
import { fill, html, type Child } from "../dom.js";
import { card, heading, longList, note, problemBanner } from "../parts.js";
import { themeButton } from "../theme.js";
import { addressFor, ask } from "./client.js";
import { Workbench } from "./workbench.js";

const KINDS = { recipe: "Recipes", file: "Data files", table: "Tables" };

const start = JSON.parse(document.getElementById("page-data")?.textContent ?? "") as Start;

function choiceCards(choices: readonly Choice[]): Child {
  const cards = Object.entries(KINDS).flatMap(([kind, title]) => {
    const ofKind = choices.filter((choice) => choice.kind === kind);
    const links = longList(ofKind, ({ subject, name, detail }) => [
      html(
        "a",
        { href: addressFor(subject), class: "choice" },
        html("span", "name strong", name),
        html("span", "name soft", detail),
      ),
    ]);
    return ofKind.length > 0 ? [card(title, undefined, links)] : [];
  });
  return cards.length > 0
    ? cards
    : note("Nothing was found. To open a file from elsewhere, name it: sqlxc explore FILE.");
}

async function showChoices(trouble?: Problem): Promise<void> {
  const { answer: choices = [], problem = trouble } = await ask("choices", {});
  const search = html("input", { type: "search", placeholder: "Search", "aria-label": "Search tables and files" });
  const cards = html("div", "cards", choiceCards(choices));
  search.addEventListener("input", () => {
    const wanted = search.value.toLowerCase();
    fill(cards, choiceCards(choices.filter(({ name, detail }) => `${name} ${detail}`.toLowerCase().includes(wanted))));
  });
  search.addEventListener("keydown", ({ key }) => key === "Enter" && cards.querySelector("a")?.click());
  const title = heading("Explore", note("Open a table or a data file to see its rows, and clean it by clicking."));
  document.body.className = "choosing";
  fill(
    document.body,
    html("header", "top", html("strong", "title", start.title), html("div", "buttons", themeButton())),
    html("main", {}, title, problem && problemBanner(problem), search, cards),
  );
  search.focus();
}

async function main(): Promise<void> {
  const subject = new URLSearchParams(location.search).get("open") ?? start.subject;
  if (!subject) return showChoices();
  fill(document.body, html("p", "opening note", "Reading the rows…"));
  const { answer, problem } = await ask("open", { subject });
  if (problem) return showChoices(problem);
  document.body.className = "bench";
  fill(document.body, new Workbench(answer, start.title).elements());
}

void main();
