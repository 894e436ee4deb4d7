// The collection: facets beside a grid of pictures that goes on as far as it is scrolled.

import { address, collection, get, isUpload, picturePath, progress } from "../api.js";
import { failure, redraw, shown, use } from "../data.js";
import { gather } from "../deciding.js";
import { button, counted, h, link, note, state, waiting } from "../dom.js";
import { go, remember, remembered } from "../router.js";
import { cards, selected } from "./cards.js";
import { dateFacet } from "./dates.js";
import { FACET_LIMIT, facetList, fieldOf } from "./facets.js";
import { addExample, currentQuery, searchAddress, without } from "./query.js";
import { chips, matchCounts, toolbar } from "./summary.js";

const PAGE = 60;
let [isFiltering, last, mapOf] = [false]; // `last` stays in view while the next results are fetched

// Watching anew makes the observer report again, if the foot is still near after a page has been added.
const nearTheEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && showMore(), { rootMargin: "1200px" });
const watchTheEnd = (foot) => void (nearTheEnd.disconnect(), foot && nearTheEnd.observe(foot));
const showMore = () => (remember({ pages: (remembered().pages ?? 1) + 1 }), redraw());

function toggleFilters() {
  isFiltering = !isFiltering;
  redraw();
  setTimeout(() => document.getElementById(isFiltering ? "filters" : "open-filters")?.focus());
}

function draw() {
  const query = currentQuery();
  document.title = [query.q, collection.name].filter(Boolean).join(" · ");
  // New works come in by themselves only while that cannot move anything from under the reader.
  const still = scrollY > 50 || remembered().pages > 1 || Boolean(query.show);
  const counts = { facet: collection.facets.map(fieldOf), facet_limit: FACET_LIMIT, histogram: true };
  const { value, error } = use("search", { ...query, ...counts, limit: PAGE }, still);
  if (value) last = { found: value, query };
  const isFailed = error && !value;
  isFiltering &&= !isFailed;
  const found = last?.found;
  const close = button(`Show ${found?.total ? "the works" : "the result"}`, toggleFilters, { class: "primary narrow-only close" });
  const onkeydown = (event) => event.key === "Escape" && isFiltering && toggleFilters();
  const filters = found && [dateFacet(found.histogram, found.undated), facetList(found.facets), close];
  return h(
    "div",
    { class: isFiltering ? "search filtering" : "search", "aria-busy": !value && !error },
    link("Skip to the pictures", "#results", { class: "skip" }),
    h("aside", { id: "filters", class: "facets", "aria-label": "Filters", tabindex: -1, onkeydown }, filters),
    h(
      "div",
      { id: "results", class: "results", tabindex: -1 },
      h("div", { class: "toolbar" }, found && !isFailed && toolbar(query, found.total, found.histogram.length > 1, toggleFilters)),
      h("div", { class: "chips" }, chips(query), value && [matchCounts(query, value.matches), value.notices.map((one) => note(one))], advice(query)),
      isFailed ? failure(error, link("Start a new search", "/")) : found ? results(last, Boolean(value)) : waiting("Searching…"),
    ),
  );
}

const advice = (query) => [
  query.q && !collection.spaces.includes("subject") && !progress.indexing &&
    note("Without the networks, words search the catalogue alone.", !collection.read_only && " To search what pictures show, run: printroom index --models"),
  collection.skipped && note(link(`${counted(collection.skipped, "file")} could not be indexed`, "/skipped")),
];

function results({ found, query }, isCurrent) {
  if (!found.total) return nothingFound();
  if (query.show === "map") {
    if (!mapOf) import("./map.js").then((module) => (({ mapOf } = module), redraw()));
    return shown(use("map", query, true), "Laying out the map…", (laidOut) => mapOf?.(laidOut));
  }
  const count = isCurrent ? Math.min(remembered().pages ?? 1, Math.ceil(found.total / PAGE)) : 1;
  const later = Array.from({ length: count - 1 }, (_, at) => use("search", { ...query, offset: (at + 1) * PAGE, limit: PAGE }, true));
  const open = later.find(({ value }) => !value);
  const hits = [found, ...later.slice(0, open && later.indexOf(open)).map(({ value }) => value)].flatMap((page) => page.hits);
  const more = (open || count * PAGE < found.total) && h("div", { ref: (foot) => watchTheEnd(isCurrent && !open && foot) }, waiting("Fetching more…"));
  return [!collection.read_only && gathering(query, found.total), h("ul", { class: "grid", "aria-label": "Works" }, cards(hits)), open?.error ? failure(open.error) : more];
}

function gathering(query, total) {
  const clear = () => (selected.clear(), redraw());
  const some = async () => (await gather(selected.size, "sets", { ids: [...selected] })) && clear();
  const all = () => gather(total, address("sets/matches", query), {});
  return selected.size
    ? h("div", { class: "actions gathering chosen" }, button(`Add ${selected.size} selected to a set…`, some, { class: "primary" }), button("Clear the selection", clear))
    : h("div", { class: "actions gathering" }, button("Add all to a set…", all, { class: "link" }));
}

function nothingFound() {
  if (collection.works) return state("Nothing matches", "Try fewer words, or remove a filter above.", link("Show the whole collection", "/"));
  if (progress.indexing) return state("The first pictures are on their way", "They will appear here as they are indexed.");
  return state("This collection is empty", collection.read_only ? "No work is on show." : "Stop printroom, and start it with a folder of pictures: printroom serve FOLDER");
}

/** Pictures that the server has let go would fail the new search too. */
async function takePicture(id) {
  const query = currentQuery();
  const isGone = (one) => get(picturePath(one)).then(() => null, () => one);
  const gone = await Promise.all([...query.like, ...query.unlike].filter(isUpload).map(isGone));
  if (gone.some(Boolean)) go(searchAddress({ ...query, like: without(query.like, ...gone), unlike: without(query.unlike, ...gone) }), { replace: true });
  addExample("like", id);
}

export const view = { draw, takePicture, arrive: (isBack) => (isFiltering &&= !isBack) };
