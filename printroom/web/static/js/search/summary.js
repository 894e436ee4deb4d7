// What stands above the grid: the count, the query in removable parts, and the order.

import { address, collection, get, isUpload, picturePath, thumbnail } from "../api.js";
import { button, choice, counted, fill, h, percent } from "../dom.js";
import { baseName } from "../works.js";
import { amend, parseFilter, toggleFilter, without } from "./query.js";

const SORTS = { "": "Best first", date: "Earliest first", "-date": "Latest first" };
const SPACES = { subject: "By subject", composition: "By composition", words: "By line and texture" };
const predictions = new Map();

export function toolbar(query, total, isDated, toggleFilters) {
  const spaces = Object.fromEntries(collection.spaces.map((space) => [space, SPACES[space] ?? space]));
  const exported = (format, text) => h("a", { href: address("/api/export", { ...query, format }), download: true }, text);
  return [
    h("h1", { "aria-live": "polite" }, counted(total, "work")),
    button("Filters", toggleFilters, { class: "narrow-only", "data-key": "filters" }),
    query.like.length + query.unlike.length && collection.spaces.length > 1 &&
      choice("Compare pictures", { "": "By overall likeness", ...spaces }, query.by, (by) => amend({ by })),
    isDated && choice("Order", SORTS, query.sort, (sort) => amend({ sort })),
    total && h("span", { class: "export" }, "Export ", exported("csv", "CSV"), " · ", exported("jsonl", "JSON Lines")),
  ];
}

const chip = (label, remove, ...content) =>
  button([content, h("span", { class: "cross" }, "×")], remove, { class: "chip", "aria-label": `Remove ${label}` });

function filterChip(query, text) {
  const { field, operator, value } = parseFilter(text);
  const name = field.replace(/^(work|colour|catalogue|either)\./, "").replace(/^labels\./, "catalogued ").replace(".", " ");
  const shown = name === "folder" ? baseName(value) : value.replace("..", "–") || "empty";
  const words = { "=": "", "!=": "not ", "+=": "with " }[operator] + shown;
  return chip(`${name} ${words}`, () => amend({ where: without(query.where, text) }), h("small", {}, name), words);
}

export function chips(query) {
  const examples = Object.entries({ like: "More like", unlike: "Less like" }).flatMap(([side, words]) =>
    query[side].map((id) =>
      chip("this example", () => amend({ [side]: without(query[side], id) }), h("img", { src: thumbnail(id), alt: "" }), words),
    ),
  );
  const parts = [
    ...(query.q ? [chip("the words", () => amend({ q: "" }), `“${query.q}”`)] : []),
    ...examples,
    ...query.where.map((text) => filterChip(query, text)),
  ];
  return [parts, parts.length > 1 && h("a", { href: "/" }, "Clear all"), query.like.filter(isUpload).map(aboutUpload)];
}

/** A dropped picture's predicted subjects, and the way to its sources. */
function aboutUpload(id) {
  const subjects = h("span", { class: "subjects" }, collection.label_columns.length && "Looking at your picture…");
  if (collection.label_columns.length) {
    if (!predictions.has(id)) predictions.set(id, get(`${picturePath(id)}/predictions`));
    predictions.get(id).then(
      (found) => fill(subjects, subjectsOf(found)),
      (error) => predictions.delete(id) && fill(subjects, error.message),
    );
  }
  const tracing = collection.can_trace && h("a", { href: address("/sources", { picture: id }) }, "Find its source →");
  return h("p", { class: "about-upload" }, subjects, tracing);
}

function subjectsOf({ predicted, scores }) {
  const tags = Object.entries(predicted).flatMap(([column, labels]) =>
    labels.map((label) =>
      button([label, h("small", {}, percent(scores[column][label]))], () => toggleFilter(`either.${column}`, "=", label), {
        class: "tag predicted",
      }),
    ),
  );
  return tags.length ? ["Predicted for your picture:", tags] : "None of the collection's labels is predicted for your picture.";
}
