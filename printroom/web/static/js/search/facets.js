// The facets beside the grid. A count is what choosing that value would give.

import { collection } from "../api.js";
import { redraw, use } from "../data.js";
import { button, choice, counted, h, note, number, pressable } from "../dom.js";
import { hueNames, sector, wheel } from "../wheel.js";
import { baseName } from "../works.js";
import { palette } from "./palette.js";
import { amend, currentQuery, operatorOf, parseFilter, toggleFilter } from "./query.js";

export const FACET_LIMIT = 12;
const SHOWN = 6;
const ALL = 1000;
const MAX_NOTATIONS = 10000;
const FIRST_FOLDED = ["saturation", "clarity", "contrasts", "folder", "plate", "family", "missing", "made-after", "qualifier", "main-view", "blank"];
const HEADINGS = { hues: "Hue", missing: "File missing", plate: "Block or plate", "made-after": "Made after", "main-view": "Main view", noted: "Has notes" };
const STANDINGS = { either: "Catalogued or predicted", labels: "Catalogued only", predicted: "Predicted only" };
const TONES = {
  temperature: { warm: "#d9772f", cold: "#3f7cb8", neutral: "#a5a29b" },
  lightness: { "very-dark": "#141414", dark: "#464646", middle: "#8c8c8c", light: "#cfcfcf", "very-light": "#f7f7f7" },
  saturation: { desaturated: "#9c8f8c", middle: "#b5685a", saturated: "#de2f14" },
  paper: { white: "#fdfdfb", cream: "#f0e4c6", brown: "#b08f62", grey: "#b9b9b6", tinted: "#b9c9d2" },
};

// What the reader has opened, folded or narrowed to, by facet. None of it changes the results.
const opened = new Map();
const standings = new Map();
const sought = new Map(); // where all values are shown, what was typed to find one
const lastCounts = new Map();

/** The field that a facet counts: for labels, that depends on whether predictions are wanted. */
export function fieldOf(facet) {
  if (facet.group !== "either") return facet.field;
  const fields = { labels: `labels.${facet.name}`, predicted: `predicted.${facet.name}`, either: facet.field };
  const filtered = currentQuery().where.map((text) => parseFilter(text).field);
  return Object.values(fields).find((field) => filtered.includes(field)) ?? fields[standings.get(facet.name) ?? "either"];
}

export function facetList(counts) {
  const filled = collection.facets.filter((facet) => Object.keys(counts[fieldOf(facet)] ?? {}).length || standings.has(facet.name));
  const wheelAt = filled.findIndex((facet) => facet.group === "colour" && facet.name === "hues");
  const coloursAt = filled.findIndex((facet) => facet.group === "colour");
  if (wheelAt >= 0) filled.splice(coloursAt, 0, ...filled.splice(wheelAt, 1));
  const made = filled.map((facet) => facetBox(facet, Object.entries(counts[fieldOf(facet)] ?? {})));
  if (coloursAt >= 0) made.splice(coloursAt, 0, { element: palette() });
  return [...made.filter(({ idle }) => !idle), ...made.filter(({ idle }) => idle)].map(({ element }) => element);
}

function facetBox(facet, entries) {
  const field = fieldOf(facet);
  entries.sort((first, second) => second[1] - first[1]);
  const active = entries.some(([value]) => operatorOf(field, value));
  const idle = entries.length === 1 && !active;
  const isNumbered = facet.group === "catalogue" && entries.every(([value]) => !/\p{L}/u.test(value));
  const shut = idle || isNumbered || (["colour", "work"].includes(facet.group) && FIRST_FOLDED.includes(facet.name));
  const isWheel = facet.group === "colour" && facet.name === "hues";
  const isTree = ["either", "catalogue"].includes(facet.group) && collection.notation_columns.includes(facet.name);
  const heading = (facet.group !== "catalogue" && HEADINGS[facet.name]) || facet.name.replaceAll("_", " ");
  const onclick = (event) => (event.preventDefault(), opened.set(facet.field, !event.currentTarget.parentElement.open), redraw());
  const element = h(
    "details",
    { key: facet.field, class: "facet", open: opened.get(facet.field) ?? (active || !shut), "data-field": facet.field },
    h("summary", { class: "rubric", onclick }, heading, idle && h("em", {}, nameOf(facet, entries[0][0]))),
    facet.group === "either" && standingChoice(facet, field),
    isWheel ? hueWheel(field, Object.fromEntries(entries)) : (isTree ? notationTree : valueList)(facet, field, entries),
  );
  return { element, idle };
}

function standingChoice(facet, field) {
  const chosen = Object.keys(STANDINGS).find((group) => field === `${group}.${facet.name}`) ?? "either";
  return choice(`Which ${facet.name} labels count`, STANDINGS, chosen, (group) => {
    standings.set(facet.name, group);
    const next = group === "either" ? facet.field : `${group}.${facet.name}`;
    const filters = currentQuery().where.map(parseFilter);
    amend({ where: filters.map((one) => (one.field === field ? next + one.operator + one.value : one.text)) });
  });
}

/** The counts of many values. The last ones stay until the new have come. */
function allCounts(field, limit) {
  const { value, error } = use("search", { ...currentQuery(), facet: field, facet_limit: limit, limit: 0 }, scrollY > 50);
  if (value) lastCounts.set(field, Object.values(value.facets)[0]);
  return [lastCounts.get(field), error && note(error.message)];
}

function valueList(facet, field, entries) {
  const rows = (pairs) => pairs.map(([value, count]) => valueRow(facet, field, value, count));
  if (sought.has(field)) {
    const [counts, trouble] = allCounts(field, ALL);
    const all = counts ? Object.entries(counts).sort((first, second) => second[1] - first[1]) : entries;
    const oninput = ({ target }) => (sought.set(field, target.value), redraw());
    const finder = h("input", { id: `find-${field}`, type: "search", value: sought.get(field), placeholder: "Find a value", "aria-label": `Find in ${facet.name}`, oninput });
    return [finder, h("ul", { class: "long" }, rows(all.filter(([value]) => folded(value).includes(folded(sought.get(field)))))), trouble];
  }
  const shown = entries.filter(([value], at) => at < SHOWN || entries.length <= SHOWN + 1 || operatorOf(field, value));
  const showAll = () => (sought.set(field, ""), redraw(), setTimeout(() => document.getElementById(`find-${field}`)?.focus()));
  return [null, h("ul", {}, rows(shown)), shown.length < entries.length && button("Show all", showAll, { class: "link" })];
}

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const nameOf = (facet, value) => (facet.group === "work" && ["folder", "object"].includes(facet.name) && /^(\/|\w:\\)/.test(value) ? baseName(value) : value);

/** Iconclass, opened as far as it branches or has been chosen from. */
function notationTree(facet, field) {
  const [branches, [counts, trouble]] = [use("notations", { column: facet.name }).value, allCounts(field, MAX_NOTATIONS)];
  if (!branches || !counts) return trouble;
  const children = Map.groupBy(Object.keys(counts).sort(), (value) => (branches[value]?.parent in counts ? branches[value].parent : null));
  const isChosen = (value) => operatorOf(field, value) || children.get(value)?.some(isChosen);
  function branch(value) {
    const [key, below] = [`${field}=${value}`, children.get(value)];
    const isOpen = Boolean(below) && (opened.get(key) ?? (below.length === 1 || below.some(isChosen)));
    const twig = button("", () => (opened.set(key, !isOpen), redraw()), { class: "twig", "aria-label": `Within ${value}`, "aria-expanded": isOpen });
    const name = [value, branches[value]?.text].filter(Boolean).join(" ");
    return [valueRow(facet, field, value, counts[value], name, below && twig), isOpen && h("li", { key: `in ${value}` }, h("ul", {}, below.flatMap(branch)))];
  }
  return h("ul", { class: "tree" }, children.get(null)?.flatMap(branch));
}

function valueRow(facet, field, value, count, name = nameOf(facet, value), twig = null) {
  const operator = operatorOf(field, value);
  const several = facet.group === "either" || facet.name === "contrasts";
  const modifier = (sign, text, label) =>
    button(text, () => toggleFilter(field, sign, value), {
      class: "modifier",
      title: label,
      "aria-label": `${text} ${value}`,
      "aria-pressed": String(operator === sign),
    });
  const onchange = () => toggleFilter(field, operator === "+=" ? operator : "=", value);
  return h(
    "li",
    { key: value, class: operator === "!=" ? "excluded" : "" },
    twig,
    h(
      "label",
      { title: name.includes(value) ? name : value },
      h("input", { type: "checkbox", checked: operator === "=" || operator === "+=", onchange }),
      swatch(facet, value),
      h("span", { class: "value" }, name),
      h("span", { class: "count" }, number(count)),
    ),
    h("span", { class: "modifiers" }, several && modifier("+=", "and", "Require"), modifier("!=", "not", "Leave out")),
  );
}

function swatch(facet, value) {
  if (facet.group === "work" && ["family", "plate"].includes(facet.name)) {
    return h("img", { class: "swatch large", src: `/api/pictures/${value}/thumbnail`, alt: "", loading: "lazy" });
  }
  const tones = facet.group === "colour" && TONES[facet.name];
  if (!tones) return null;
  const [first, second = first] = tones[value] ? [tones[value]] : value.split("-").map((part) => tones[part]);
  return h("span", { class: "swatch", style: { background: `linear-gradient(135deg, ${first} 50%, ${second} 50%)` } });
}

function hueWheel(field, counts) {
  const chosen = hueNames().filter((hue) => operatorOf(field, hue));
  const most = Math.max(1, ...Object.values(counts));
  const sectors = hueNames().map((hue) => {
    const label = `${hue}, ${counted(counts[hue] ?? 0, "work")}`;
    const control = pressable(label, () => toggleFilter(field, "=", hue));
    const attributes = { ...control, "aria-pressed": String(chosen.includes(hue)), class: counts[hue] ? "" : "faint" };
    const reach = 29 - 13 * Math.sqrt((counts[hue] ?? 0) / most);
    return [sector(hue, 31, 50, attributes, label), sector(hue, reach, 29, { class: "share" }, label)];
  });
  const caption = h("text", { y: 2 }, chosen.length === 1 ? number(counts[chosen[0]] ?? 0) : "");
  return wheel("Itten's wheel", sectors, caption);
}
