// The collection: facets beside a grid of pictures that goes on as far as it is scrolled.

import { collection, get, progress, turns } from "../api.js";
import { button, failure, fill, h, refill, state, svg, waiting } from "../dom.js";
import { linkedTile } from "../works.js";
import { dateFacet } from "./dates.js";
import { FACET_LIMIT, facetList, fieldOf } from "./facets.js";
import { addExample, currentQuery } from "./query.js";
import { chips, matchCounts, toolbar } from "./summary.js";

const PAGE = 60;
const MATCHES = { picture: "looks like it", weaker: "weaker match" };
const FIRST_SCREEN = 20; // pictures that are fetched before the rest
const facets = h("aside", { class: "facets", "aria-label": "Filters" });
const [bar, parts, foot] = ["toolbar", "chips", "foot"].map((name) => h("div", { class: name }));
const grid = h("ul", { class: "grid", "aria-label": "Works" });
const element = h("div", { class: "search" }, h("div", { class: "results" }, bar, parts, grid, foot), facets);
const takeTurn = turns();
let shown = {}; // the results in the grid: their address, query and total, and how far they were scrolled

// Watching anew makes the observer report again, if the foot is still near after a page has been added.
const nearTheEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && loadMore(), { rootMargin: "1200px" });
function watchTheEnd() {
  nearTheEnd.disconnect();
  if (shown.offset < shown.total) nearTheEnd.observe(foot);
}

async function load({ inPlace = false } = {}) {
  const [isLatest, query, address] = [takeTurn(), currentQuery(), location.search];
  element.ariaBusy = !inPlace;
  nearTheEnd.disconnect();
  if (!grid.children.length && !inPlace) fill(foot, waiting("Searching…"));
  try {
    const counted = { facet: collection.facets.map(fieldOf), facet_limit: FACET_LIMIT, histogram: true };
    const found = await get("search", { ...query, ...counted, limit: PAGE });
    if (!isLatest()) return;
    shown = { address, query, isLatest, total: found.total, offset: 0, ids: new Set(), sheets: new Map(), revision: progress.revision };
    const close = button(`Show ${found.total ? "the works" : "the result"}`, toggleFilters, { class: "primary narrow-only close" });
    refill(facets, dateFacet(found.histogram, found.undated), facetList(found.facets), close);
    refill(bar, toolbar(query, found.total, found.histogram.length > 1, toggleFilters));
    refill(parts, chips(query), matchCounts(query, found.matches), found.notices.map((notice) => h("p", { class: "note" }, notice)));
    fill(grid);
    if (query.show === "map" && found.total) await showMap(query, isLatest);
    else append(found.hits);
    [...grid.querySelectorAll("img")].slice(0, FIRST_SCREEN).forEach((one) => Object.assign(one, { fetchPriority: "high", loading: "eager" }));
    if (!inPlace && element.isConnected) scrollTo(0, 0);
  } catch (error) {
    if (!isLatest()) return;
    shown = {};
    [grid, bar, facets].forEach((part) => fill(part));
    fill(parts, chips(query));
    fill(foot, failure(error, () => load(), h("a", { href: "/" }, "Start a new search")));
  }
  element.ariaBusy = false;
}

async function showMap(query, isLatest) {
  shown.offset = shown.total;
  fill(foot, waiting("Laying out the map…"));
  const [{ mapOf }, laidOut] = await Promise.all([import("./map.js"), get("map", query)]);
  if (isLatest()) fill(foot, mapOf(laidOut));
}

async function loadMore() {
  const { query, offset, isLatest } = shown;
  nearTheEnd.disconnect();
  try {
    const { hits, total } = await get("search", { ...query, offset, limit: PAGE });
    if (!isLatest()) return;
    shown.total = total;
    append(hits);
  } catch (error) {
    if (isLatest()) fill(foot, failure(error, loadMore));
  }
}

function append(hits) {
  const fresh = hits.filter((hit) => !shown.ids.has(hit.id)); // the collection may be growing meanwhile
  fresh.forEach((hit) => shown.ids.add(hit.id));
  fresh.forEach(place);
  shown.offset += PAGE;
  fill(foot, shown.total ? shown.offset < shown.total && waiting("Fetching more…") : nothingFound());
  watchTheEnd();
}

/** The views of one sheet share the card of the first that is found. */
function place(hit) {
  const sheet = hit.page || hit.region ? hit.id : (hit.main_view ?? hit.file);
  const placed = shown.sheets.get(sheet);
  if (placed) return fill(placed.count, `${++placed.views} views`).classList.add("flag");
  const [tile, count] = [card(hit), h("span")];
  tile.querySelector(".marks").append(count);
  shown.sheets.set(sheet, { count, views: 1 });
  grid.append(tile);
}

function card(hit) {
  const marks = [MATCHES[hit.match], hit.why.some((reason) => reason.endsWith("(predicted)")) && "predicted", hit.missing && "file missing", hit.blank && "blank"];
  const example = (side, text) => button(text, () => addExample(side, hit.id), { "aria-label": `${text} this` });
  const tile = linkedTile(
    hit,
    h("div", { class: "marks" }, marks.map((mark) => mark && h("span", { class: "flag" }, mark))),
    hit.seen_at && outline(hit),
    h("div", { class: "hover" }, example("like", "More like"), example("unlike", "Less like")),
  );
  tile.firstChild.title = [tile.firstChild.title, ...hit.why].join("\n");
  return tile;
}

/** Where the words were seen. It is fitted to the tile as the picture is. */
function outline({ width, height, seen_at: [x, y, w, h] }) {
  const box = svg("rect", { x, y, width: w, height: h });
  return svg("svg", { class: "seen", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, box);
}

function nothingFound() {
  if (collection.works) {
    return state("Nothing matches", "Try fewer words, or remove a filter above.", h("a", { href: "/" }, "Show the whole collection"));
  }
  return progress.indexing
    ? state("The first pictures are on their way", "They will appear here as they are indexed.")
    : state("This collection is empty", "Stop printroom, and start it with a folder of pictures: printroom serve FOLDER");
}

function toggleFilters() {
  element.classList.toggle("filtering");
}

export const search = {
  element,
  show(arriving) {
    document.title = [currentQuery().q, collection.name].filter(Boolean).join(" · ");
    const isAsLeft = arriving && shown.address === location.search && shown.revision === progress.revision;
    if (isAsLeft) scrollTo(0, shown.scrolled);
    else load();
  },
  leave() {
    shown.scrolled = scrollY;
  },
  // New works come in by themselves only while that cannot move anything from under the reader.
  changed() {
    if (scrollY < 50 && !currentQuery().show && !element.matches(":has(input:focus, select:focus)")) load({ inPlace: true });
  },
  takePicture: (id) => addExample("like", id),
};
