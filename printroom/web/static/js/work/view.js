// A work's page.

import { address, collection, thumbnail } from "../api.js";
import { shown, use } from "../data.js";
import { counted, framed, h, link, note, section } from "../dom.js";
import { eventList } from "../history.js";
import { plateButton } from "../plate.js";
import { currentQuery, filterAddress, searchAddress } from "../search/query.js";
import { verdictSection } from "../sources/verdicts.js";
import { keptViewer } from "../viewer.js";
import { bylineOf, linkedTile, thumbnailOf, titleOf, workAddress } from "../works.js";
import { colourSection } from "./colour.js";
import { graph } from "./graph.js";
import { labelSections, named } from "./labels.js";
import { noteSection, setSection } from "./notes.js";

const MAX_RELATIVES = 24;
const viewerOf = keptViewer();

function draw() {
  const path = `works/${location.pathname.split("/")[2]}`;
  const neighbours = () => section("Neighbours", shown(use(`${path}/neighbours`, {}, true), "Finding its neighbours…", graph));
  const whole = (work) => [spread(work), h("div", { class: "beneath" }, familySections(work), neighbours())];
  return h("article", { class: "work" }, shown(use(path), "Fetching the work…", whole));
}

function spread(work) {
  document.title = `${titleOf(work)} · ${collection.name}`;
  const [viewer, results] = [viewerOf(work, titleOf(work)), searchAddress(currentQuery())];
  const events = !collection.read_only && use("history", { work: work.id }).value;
  const actions = [
    link("More like this", searchAddress({ like: work.id }), { id: "more-like", class: "button" }),
    collection.can_trace && link("Find its source", address("/sources", { picture: work.id }), { id: "trace", class: "button" }),
    collection.can_trace && link("Trace", address("/trace", { where: `work.id=${work.id}` }), { class: "button" }),
    results !== "/" && link("Back to the search", results),
  ];
  const advice = !collection.read_only && [
    work.missing && note("The file is missing, so this is its thumbnail. Put it back, or index its new folder."),
    !collection.can_trace && note("Finding its source needs the networks: printroom index --models"),
  ];
  const sections = [
    viewSection(work), work.region && placeSection(work), labelSections(work), setSection(work), noteSection(work, viewer),
    verdictSection(work.id), colourSection(work.colour), catalogueSection(work), events?.length && section("History", eventList(events, false)),
  ];
  const heading = [h("h1", {}, titleOf(work)), h("p", { class: "byline" }, bylineOf(work))];
  return h("div", { class: "spread" }, framed(viewer), h("div", { class: "facts" }, heading, h("div", { class: "actions" }, actions), advice, sections));
}

function viewSection({ id, object, views }) {
  const at = views.findIndex((view) => view.id === id);
  const leaf = (view, text) => view && h("a", { class: "button", href: workAddress(view.id) }, text);
  const links = views.map((view) =>
    h("a", { href: workAddress(view.id), title: titleOf(view), "aria-current": view.id === id && "true" }, thumbnailOf(view)),
  );
  const whole = object && h("a", { href: filterAddress("work.object", object) }, "See the whole object");
  const actions = h("div", { class: "actions" }, leaf(views[at - 1], "Previous"), leaf(views[at + 1], "Next"), whole);
  return views.length > 1 && section("Views and pages", h("p", { class: "strip views" }, links), actions);
}

function placeSection({ id, region: [x, y, width, height] }) {
  const { value: page, error } = use(`pages/${id}`, {}, true);
  if (!page) return section("On its page", error && note("The page cannot be shown."));
  const picture = h("image", { href: thumbnail(page.id), width: page.width, height: page.height });
  const drawing = h("svg", { viewBox: `0 0 ${page.width} ${page.height}`, "aria-hidden": "true" }, picture, h("rect", { x, y, width, height }));
  const text = collection.read_only ? "See the page" : "See the page, or change its boxes";
  return section("On its page", link([drawing, text], `/pages/${page.id}`, { class: "place" }));
}

function catalogueSection(work) {
  const counts = (column) => collection.facets.some((facet) => facet.group === "catalogue" && facet.name === column);
  const linked = (column, value) =>
    h("a", { href: filterAddress(`catalogue.${column}`, work.iconclass?.[column]?.[value]?.path.at(-1) ?? value) }, named(work, column, value));
  const cell = (column, text) =>
    counts(column) || work.iconclass?.[column]
      ? work.values[column].map((value, at) => [at && " · ", linked(column, value)])
      : text;
  const rows = Object.entries(work.catalogue).map(([column, text]) => [column, cell(column, text)]);
  rows.push(["scan", `${work.width} × ${work.height} pixels`], ["printroom id", work.id]);
  return section("Catalogue", h("dl", {}, rows.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])));
}

function familySections(work) {
  const isImpression = (relative) => work.plate && relative.plate === work.plate;
  const groups = [
    ["Other impressions of this block or plate", "plate", work.relatives.filter(isImpression)],
    ["Other versions of this composition", "family", work.relatives.filter((relative) => !isImpression(relative))],
  ];
  return groups.map(([heading, field, works]) => {
    const all = h("a", { href: filterAddress(`work.${field}`, work[field]) }, `See the whole ${field}`);
    const tiles = h("ul", { class: "grid small" }, works.slice(0, MAX_RELATIVES).map((relative) => linkedTile(relative)));
    return works.length && section(heading, h("p", { class: "note" }, `${counted(works.length, "work")}. `, all, " ", plateButton([work, ...(field === "plate" ? works : work.relatives)].map(({ id }) => id))), tiles);
  });
}

export const view = { draw };
