// The works in the grid, each with why it is there.

import { collection } from "../api.js";
import { redraw } from "../data.js";
import { button, h } from "../dom.js";
import { captionOf, pictureLink, tile, titleOf } from "../works.js";
import { addExample } from "./query.js";

const MATCHES = { picture: "looks like it", weaker: "weaker match" };
const FIRST_SCREEN = 20; // pictures that are fetched before the rest

/** Ids, in the order in which they were chosen. They stay from one search to the next. */
export const selected = new Set();

/** The views of one sheet share the card of the first that is found. */
export function cards(hits) {
  const sheets = new Set(hits.filter((hit) => hit.main_view).map((hit) => hit.object));
  const distinct = new Map(hits.map((hit) => [hit.id, hit])).values(); // the collection may be growing meanwhile
  const groups = Map.groupBy(distinct, (hit) => (sheets.has(hit.object) && !hit.region ? `sheet ${hit.object}` : hit.id));
  return [...groups.values()].map((views, at) => card(views[0], views.length, at < FIRST_SCREEN));
}

function card(hit, views, isUrgent) {
  const isPredicted = hit.why.some((reason) => reason.endsWith("(predicted)"));
  const marks = [MATCHES[hit.match], isPredicted && "predicted", hit.missing && "file missing", hit.blank && "blank", views > 1 && `${views} views`];
  const example = (side, text) => button(text, () => addExample(side, hit.id), { id: `${side}-${hit.id}`, "aria-label": `${text} this` });
  const onchange = () => (selected.delete(hit.id) || selected.add(hit.id), redraw());
  const box = h("input", { type: "checkbox", checked: selected.has(hit.id), onchange, "aria-label": `Select ${titleOf(hit)}` });
  const why = hit.why.filter((reason) => reason !== "in the collection").join("; ");
  return tile(
    hit,
    {},
    pictureLink(hit, isUrgent),
    captionOf(hit, why && h("p", { class: "why" }, why)),
    h("div", { class: "marks" }, marks.map((mark) => mark && h("span", { class: "flag" }, mark))),
    hit.seen_at && outline(hit),
    h("div", { class: "hover" }, example("like", "More like"), example("unlike", "Less like")),
    !collection.read_only && h("label", { class: "select" }, box),
  );
}

/** Where the words were seen. It is fitted to the tile as the picture is. */
const outline = ({ width, height, seen_at: [x, y, w, down] }) =>
  h("svg", { class: "seen", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, h("rect", { x, y, width: w, height: down }));
