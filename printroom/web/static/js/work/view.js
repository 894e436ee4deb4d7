// A work's page.

import { address, collection, get, thumbnail, turns } from "../api.js";
import { counted, failure, fill, h, percent, section, svg, waiting } from "../dom.js";
import { filterAddress, searchAddress } from "../search/query.js";
import { Camera, Layer, Viewer } from "../viewer.js";
import { bylineOf, linkedTile, strip, thumbnailOf, titleOf, workAddress } from "../works.js";
import { colourSection } from "./colour.js";
import { graph } from "./graph.js";

const MAX_RELATIVES = 24;
const element = h("article", { class: "work" });
const takeTurn = turns();

async function show() {
  const [isLatest, path] = [takeTurn(), `works/${location.pathname.split("/")[2]}`];
  fill(element, waiting("Fetching the work…"));
  scrollTo(0, 0);
  try {
    const work = await get(path);
    if (!isLatest()) return;
    document.title = `${titleOf(work)} · ${collection.name}`;
    const neighbours = h("div", {}, waiting("Finding its neighbours…"));
    fill(element, page(work), h("div", { class: "beneath" }, familySections(work), section("Neighbours", neighbours)));
    fill(neighbours, await get(`${path}/neighbours`).then(graph, (error) => failure(error, show)));
  } catch (error) {
    if (isLatest()) fill(element, failure(error, show, h("a", { href: "/" }, "Go to the collection")));
  }
}

function page(work) {
  const viewer = new Viewer(new Camera(work), [new Layer(work, titleOf(work))]);
  const actions = h(
    "div",
    { class: "actions" },
    h("a", { class: "button", href: searchAddress({ like: work.id }) }, "More like this"),
    collection.can_trace && h("a", { class: "button", href: address("/sources", { picture: work.id }) }, "Find its source"),
  );
  const gone = work.missing && h("p", { class: "note" }, "The file is missing, so this is its thumbnail. Put it back, or index its new folder.");
  const facts = [h("h1", {}, titleOf(work)), h("p", { class: "byline" }, bylineOf(work)), gone, actions];
  return h(
    "div",
    { class: "spread" },
    viewer.element,
    h("div", { class: "facts" }, facts, viewSection(work), work.region && placeSection(work), labelSection(work), predictionSection(work), colourSection(work.colour), catalogueSection(work)),
  );
}

const pairsOf = (byColumn) => Object.entries(byColumn).flatMap(([column, labels]) => labels.map((label) => [column, label]));

const named = (work, column, value) => [value, work.iconclass?.[column]?.[value]?.text.en].filter(Boolean).join(" ");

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
  const link = h("a", { class: "place", href: `/pages/${id}` });
  get(`pages/${id}`).then(
    (page) => {
      const picture = svg("image", { href: thumbnail(page.id), width: page.width, height: page.height });
      const drawing = svg("svg", { viewBox: `0 0 ${page.width} ${page.height}`, "aria-hidden": "true" }, picture, svg("rect", { x, y, width, height }));
      fill(link, drawing, collection.read_only ? "See the page" : "See the page, or change its boxes");
    },
    (error) => link.replaceWith(h("p", { class: "note" }, error.message)),
  );
  return section("On its page", link);
}

function labelSection(work) {
  const tags = pairsOf(work.labels).map(([column, label]) =>
    h("a", { class: "tag", href: filterAddress(`either.${column}`, label), title: column }, named(work, column, label)),
  );
  return tags.length && section("Labels", h("p", { class: "tags" }, tags));
}

function predictionSection(work) {
  const { predicted, scores, support } = work;
  const rows = pairsOf(predicted).map(([column, label]) => {
    const href = filterAddress(`either.${column}`, label);
    const tag = h("a", { class: "tag predicted", href, title: column }, named(work, column, label), h("small", {}, percent(scores[column]?.[label] ?? 0)));
    return h("li", {}, tag, strip(support[column][label], `A work labelled ${label}`));
  });
  const note = h("p", { class: "note" }, "Not catalogued. Beside each are the labelled works that most support it.");
  return rows.length && section("Predicted", note, h("ul", { class: "predictions" }, rows));
}

function catalogueSection(work) {
  const counts = (column) => collection.facets.some((facet) => facet.group === "catalogue" && facet.name === column);
  const link = (column, value) =>
    h("a", { href: filterAddress(`catalogue.${column}`, work.iconclass?.[column]?.[value]?.path.at(-1) ?? value) }, named(work, column, value));
  const cell = (column, text) =>
    counts(column) || work.iconclass?.[column]
      ? work.values[column].map((value, at) => [at && " · ", link(column, value)])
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
    return works.length && section(heading, h("p", { class: "note" }, `${counted(works.length, "work")}. `, all), tiles);
  });
}

export const view = { element, show };
