// The files that could not be indexed.

import { collection } from "./api.js";
import { shown, use } from "./data.js";
import { h, note, state } from "./dom.js";

function list(causes) {
  const rows = Object.entries(causes).map(([path, cause]) => h("li", {}, h("p", { class: "written" }, path), note(cause)));
  return rows.length ? h("ul", { class: "events" }, rows) : state("Nothing was skipped", "Every file of the last run was indexed.");
}

function draw() {
  document.title = `Skipped files · ${collection.name}`;
  return h("div", { class: "column" }, h("h1", {}, "Skipped files"), shown(use("skipped"), "Fetching the list…", list));
}

export const view = { draw, decides: true };
