// Iconclass notations for the works that have no label yet, each confirmed with one press.

import { address, collection, get } from "../api.js";
import { redraw, shown } from "../data.js";
import { judge, undo } from "../deciding.js";
import { button, h, link, state } from "../dom.js";
import { asked } from "../router.js";
import { pictureLink } from "../works.js";

const BATCH = 24;
const confirmed = new Map(); // batches, by work and notation
let found; // it is fetched once, so that a work stays while it is given a second notation

function arrive() {
  const mine = (found = {});
  get("suggestions/iconclass", { limit: BATCH, after: asked().after }).then((value) => (mine.value = value), (error) => (mine.error = error)).then(redraw);
}

function row({ work, column, notations }) {
  const choices = Object.entries(notations).map(([notation, text]) => {
    const key = `${work.id} ${notation}`;
    async function toggle() {
      const batches = confirmed.get(key);
      const answer = await (batches ? undo(batches) : judge(`${column}=${notation}`, "confirm", [work.id]));
      if (answer) confirmed.set(key, batches ? null : answer.batches);
      redraw();
    }
    return button([h("b", {}, notation), ` ${text}`], toggle, { "aria-pressed": Boolean(confirmed.get(key)) });
  });
  return h("li", { key: work.id }, pictureLink(work), h("div", {}, choices));
}

function list(rows) {
  const next = rows.length === BATCH && link("More", address("/iconclass", { after: rows.at(-1).work.id }), { class: "button" });
  return rows.length ? [h("ul", { class: "proposals" }, rows.map(row)), next] : state("Nothing left to review", "Every work has a label.");
}

function draw() {
  document.title = `Iconclass · ${collection.name}`;
  const page = found.error ? state("No notations can be suggested", found.error.message, button("Try again", arrive)) : shown(found, "Finding notations…", list);
  return h("div", { class: "review" }, h("div", { class: "toolbar" }, h("h1", {}, link("Review", "/review"), " › Iconclass")), page);
}

export const view = { draw, arrive, decides: true };
