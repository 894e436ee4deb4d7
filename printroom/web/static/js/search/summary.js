// What stands above the grid: the count, the query in removable parts, and the order.

import { address, collection, isUpload, picturePath, thumbnail } from "../api.js";
import { use } from "../data.js";
import { button, choice, counted, field, h, number, percent } from "../dom.js";
import { baseName } from "../works.js";
import { colourChip } from "./palette.js";
import { amend, parseFilter, searchAddress, toggleFilter, without } from "./query.js";

const SORTS = { "": "Best first", date: "Earliest first", "-date": "Latest first" };
const SPACES = { words: "line and texture", colours: "colour and place" };
const nameOf = (space) => SPACES[space] ?? space.replace("-", " ");

export function toolbar(query, total, isDated, toggleFilters) {
  const spaces = Object.fromEntries(collection.spaces.map((space) => [space, `By ${nameOf(space)}`]));
  const isMap = query.show === "map";
  const mixed = query.by && !spaces[query.by] ? { [query.by]: "By a mix" } : {};
  const exported = (format, text) => h("a", { href: address("/api/export", { ...query, format }) }, text);
  return [
    h("h1", { "aria-live": "polite" }, counted(total, "work")),
    button("Filters", toggleFilters, { class: "narrow-only", id: "open-filters" }),
    query.like.length + query.unlike.length && collection.spaces.length > 1 &&
      choice("Compare pictures", { "": "By overall likeness", ...spaces, ...mixed }, query.by, (by) => amend({ by })),
    isMap && choice("Lay out", { "": "Lay out by…", ...spaces }, query.feature, (feature) => amend({ feature })),
    total > 1 && button(isMap ? "Grid" : "Map", () => amend({ show: isMap ? "" : "map", feature: "" })),
    total && collection.can_trace && h("a", { class: "button", href: address("/trace", { ...query, show: "", feature: "" }) }, "Trace"),
    isDated && !isMap && choice("Order", SORTS, query.sort, (sort) => amend({ sort })),
    total && h("span", { class: "export" }, "Export ", exported("csv", "CSV"), " · ", exported("jsonl", "JSON Lines")),
  ];
}

/** How the words were matched, with ways to take in less or more. */
export function matchCounts(query, { catalogue, picture, weaker }) {
  const link = (text, changes) => h("a", { href: searchAddress({ ...query, ...changes }) }, text);
  if (query.meaning === "false") return query.q && h("p", { class: "note" }, "In the catalogue only. ", link("Add pictures that look like it", { meaning: "" }));
  if (!picture && !weaker) return null;
  const counts = `${number(catalogue)} in the catalogue, ${number(picture)} that look like it${query.weaker ? `, ${number(weaker)} weaker` : ""}. `;
  const more = query.weaker ? link("Leave out the weaker", { weaker: "" }) : weaker && link(`Show ${number(weaker)} weaker`, { weaker: "true" });
  return h("p", { class: "note matches" }, counts, catalogue && link("Catalogue only", { meaning: "false", weaker: "" }), more);
}

const chip = (remove, ...content) =>
  button([h("span", { class: "unseen" }, "Remove"), content, h("span", { class: "cross", "aria-hidden": "true" }, "×")], remove, { class: "chip" });

/** Sliders that weigh the ways in which examples are compared. */
function mixer(query) {
  const weights = Object.fromEntries(query.by.split(",").map((part) => [part.split(":")[0], part.split(":")[1] ?? 1]));
  function onchange({ currentTarget }) {
    const raised = [...currentTarget.querySelectorAll("input")].filter(({ value }) => +value);
    amend({ by: raised.map(({ name, value }) => `${name}:${value}`).join() });
  }
  const slider = (name) => h("label", {}, nameOf(name), field({ type: "range", name, min: 0, max: 4, value: weights[name] ?? 0 }));
  return h("details", { class: "mixer" }, h("summary", {}, "Mix the ways of comparing"), h("div", { onchange }, collection.spaces.map(slider)));
}

function filterChip(query, text) {
  const { operator, value, ...filter } = parseFilter(text);
  const name = filter.field.replace(/^(work|colour|catalogue|either)\./, "").replace(/^labels\./, "catalogued ").replace(".", " ");
  const shown = name === "folder" ? baseName(value) : value.replace("..", "–") || "empty";
  const words = { "=": "", "!=": "not ", "+=": "with " }[operator] + shown;
  return chip(() => amend({ where: without(query.where, text) }), h("small", {}, name), words);
}

export function chips(query) {
  const examples = Object.entries({ like: "More like", unlike: "Less like" }).flatMap(([side, words]) =>
    query[side].map((id) =>
      chip(() => amend({ [side]: without(query[side], id) }), h("img", { src: thumbnail(id), alt: "" }), words),
    ),
  );
  const parts = [
    ...(query.q ? [chip(() => amend({ q: "" }), `“${query.q}”`)] : []),
    ...examples,
    ...query.colour.map(colourChip),
    ...query.where.map((text) => filterChip(query, text)),
  ];
  return [parts, parts.length > 1 && h("a", { href: "/" }, "Clear all"), examples.length && mixer(query), query.like.filter(isUpload).map(aboutUpload)];
}

/** A dropped picture's predicted subjects, and the way to its sources. */
function aboutUpload(id) {
  const { value, error } = collection.label_columns.length ? use(`${picturePath(id)}/predictions`, {}, true) : {};
  const subjects = h("span", { class: "subjects" }, collection.label_columns.length && (value ? subjectsOf(value) : error ? null : "Looking at your picture…"));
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
