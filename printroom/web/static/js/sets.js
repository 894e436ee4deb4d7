// The sets, and one set in its order.

import { address, collection } from "./api.js";
import { shown, use } from "./data.js";
import { decide, renaming } from "./deciding.js";
import { button, counted, h, link, state } from "./dom.js";
import { plateButton } from "./plate.js";
import { asked, go } from "./router.js";
import { filterAddress } from "./search/query.js";
import { linkedTile, strip, titleOf } from "./works.js";

const PAGE = 200;
const LOSS = "Its works stay in the collection.";

function list(sets) {
  const rows = Object.entries(sets).map(([name, ids]) => {
    const heading = h("p", { class: "tags" }, link(name, address("/sets", { name })), h("small", {}, counted(ids.length, "work")), renaming("sets/rename", name, name, LOSS));
    return h("li", { key: name }, heading, strip(ids.slice(0, 8), `A work in ${name}`));
  });
  return rows.length ? h("ul", { class: "events" }, rows) : state("No sets yet", "Select works in the collection, or take a whole result or an area of the map.");
}

function members(name, ids, offset) {
  const move = (id, before) => decide("sets", { name, ids: [id], before });
  function card(work) {
    const at = ids.indexOf(work.id);
    const act = (text, label, onclick, isIdle) => button(text, () => isIdle || onclick(), { "aria-label": `${label}: ${titleOf(work)}`, "aria-disabled": isIdle });
    const actions = [
      act("←", "Earlier", () => move(work.id, ids[at - 1]), at < 1),
      act("→", "Later", () => move(ids[at + 1], work.id), at === ids.length - 1),
      act("×", "Take out", () => decide("sets/remove", { name, ids: [work.id] }, `Taken from ${name}.`), false),
    ];
    return linkedTile(work, h("div", { class: "actions ordering" }, h("small", {}, `${at + 1}`), actions));
  }
  const next = offset + PAGE < ids.length && link("Next", address("/sets", { name, offset: offset + PAGE }), { class: "button" });
  return shown(use("search", { where: `work.set=${name}`, offset, limit: PAGE }), "Fetching the set…", ({ hits }) => [h("ul", { class: "grid" }, hits.map(card)), next]);
}

function one(name, offset, sets) {
  if (!Object.hasOwn(sets, name)) return state("There is no such set", "It may have been renamed or emptied.", link("See the sets", "/sets"));
  const actions = [
    link("Search within it", filterAddress("work.set", name)),
    collection.can_trace && link("Trace", address("/trace", { where: `work.set=${name}` })),
    plateButton(sets[name]),
    link("Export CSV", address("/api/export", { where: `work.set=${name}` })),
    renaming("sets/rename", name, name, LOSS, (to) => go(address("/sets", { name: to }), { replace: true })),
  ];
  return [h("div", { class: "toolbar" }, h("h1", {}, link("Sets", "/sets"), ` › ${name}`), actions), members(name, sets[name], offset)];
}

function draw() {
  const { name, offset = 0 } = asked();
  document.title = `${name ?? "Sets"} · ${collection.name}`;
  const page = shown(use("sets"), "Fetching the sets…", (sets) => (name ? one(name, +offset, sets) : list(sets)));
  return h("div", { class: name ? "wide" : "column" }, !name && h("h1", {}, "Sets"), page);
}

export const view = { draw, decides: true };
