// Iconclass notations for the works that have no label yet, each confirmed with one press.

import { collection, get, post, turns } from "./api.js";
import { button, failure, fill, h, state, toast, waiting } from "./dom.js";
import { thumbnailOf, titleOf, workAddress } from "./works.js";

const BATCH = 24;
const element = h("div", { class: "review" });
const takeTurn = turns();

async function show() {
  document.title = `Iconclass · ${collection.name}`;
  const [list, foot, isLatest, seen] = [h("ul", { class: "proposals" }), h("div"), takeTurn(), new Set()];
  fill(element, h("div", { class: "toolbar" }, h("h1", {}, h("a", { href: "/review" }, "Review"), " › Iconclass")), list, foot);
  async function more() {
    fill(foot, waiting("Finding notations…"));
    try {
      const found = await get("suggestions/iconclass", { limit: BATCH, after: [...seen].at(-1) });
      if (!isLatest()) return;
      found.forEach(({ work }) => seen.add(work.id));
      list.append(...found.map(row));
      fill(foot, found.length === BATCH ? button("More", more) : !seen.size && state("Nothing left to review", "Every work has a label."));
    } catch (error) {
      if (isLatest()) fill(foot, failure(error, more));
    }
  }
  await more();
}

function row({ work, column, notations }) {
  const choices = Object.entries(notations).map(([notation, text]) => {
    let batches;
    async function toggle() {
      choice.disabled = true; // so that a double click decides once
      try {
        const answer = await (batches ? post("decisions/undo", { batches }) : post("decisions", { label: `${column}=${notation}`, confirm: [work.id] }));
        batches = batches ? null : answer.batches;
        choice.ariaPressed = Boolean(batches);
      } catch (error) {
        toast(error.message);
      }
      setTimeout(() => (choice.disabled = false), 400);
    }
    const choice = button([h("b", {}, notation), ` ${text}`], toggle, { "aria-pressed": "false", disabled: collection.read_only });
    return choice;
  });
  return h("li", {}, h("a", { href: workAddress(work.id), title: titleOf(work) }, thumbnailOf(work)), h("div", {}, choices));
}

export const view = { element, show };
