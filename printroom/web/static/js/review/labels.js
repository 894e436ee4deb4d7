// The labels: making, choosing, renaming and removing one.

import { address, collection } from "../api.js";
import { shown, use } from "../data.js";
import { decide, renaming } from "../deciding.js";
import { form, h, link, note, number } from "../dom.js";
import { go } from "../router.js";

const COUNTS = ["labelled", "predicted", "rejected"];

export const fullName = (one) => `${one.column}=${one.label}`;
export const withoutNetworks = () =>
  !collection.spaces.includes("subject") &&
  note("Without the networks a name says nothing, so find and confirm a few works first. To add them, run: printroom index --models");

async function start(said) {
  const made = await decide("labels", said);
  if (made) go(address("/review", { label: fullName(made) }));
}

function table(labels) {
  const rows = labels.map((one) => {
    const name = [link(one.label, address("/review", { label: fullName(one) })), " ", h("small", {}, one.description ?? one.column)];
    const actions = renaming("labels/rename", fullName(one), one.label, "No work will have it any longer. Your catalogue is not changed.");
    return h("tr", { key: fullName(one) }, h("td", {}, name, h("div", { class: "tags" }, actions)), COUNTS.map((count) => h("td", {}, number(one[count]))));
  });
  return labels.length && h("table", {}, h("thead", {}, h("tr", { class: "rubric" }, ["label", ...COUNTS].map((name) => h("th", {}, name)))), h("tbody", {}, rows));
}

export function labelList() {
  const name = h("input", { name: "label", required: true, "aria-label": "Label", placeholder: "A label, such as ship" });
  const description = h("input", { name: "description", "aria-label": "Description", placeholder: "What it looks like, if the name does not say" });
  return h(
    "div",
    { class: "column naming" },
    h("h1", {}, "Review"),
    h("p", {}, "Name a subject. printroom suggests works, and learns from each one that you confirm or reject."),
    form(start, {}, name, description, h("button", { class: "primary" }, "Start")),
    withoutNetworks() || note(link("Iconclass notations for the works without labels", "/iconclass")),
    shown(use("labels"), "Fetching the labels…", table),
  );
}
