// A page of a book, with the boxes round its illustrations, which can be added, redrawn and deleted.

import { collection, thumbnail } from "./api.js";
import { redraw, shown, use } from "./data.js";
import { decide } from "./deciding.js";
import { button, framed, h, link, note, section, waiting } from "./dom.js";
import { keptViewer } from "./viewer.js";
import { baseName, workAddress } from "./works.js";

const viewerOf = keptViewer();
let [drawn, isSaving] = [null, false];

function spread(page) {
  const title = [baseName(page.file), page.page && `page ${page.page}`].filter(Boolean).join(", ") || "The page";
  document.title = `${title} · ${collection.name}`;
  const viewer = viewerOf(page, title);
  const offer = (box) => ((drawn = box), redraw());
  viewer.drawBoxes(collection.read_only ? null : offer);
  viewer.mark(page.boxes.map(({ region }) => region));
  viewer.outline(drawn);
  async function change(body) {
    isSaving = true;
    redraw();
    await decide(`pages/${page.id}/boxes`, body, "Saved.");
    isSaving = false;
    offer(null);
  }
  const rows = page.boxes.filter(({ work }) => work).map(({ work, region }) => {
    const picture = link(h("img", { src: `${thumbnail(work)}?${region}`, alt: "An illustration" }), workAddress(work), { class: "strip" });
    const act = drawn ? button("Use the new box", () => change({ work, region: drawn })) : button("Delete", () => change({ work }));
    return h("li", { key: work }, picture, !collection.read_only && act);
  });
  const actions = drawn
    ? [button("Add as an illustration", () => change({ region: drawn }), { class: "primary" }), button("Cancel", () => offer(null))]
    : button("Box the part in view", () => offer(viewer.visibleBox));
  const advice = note(!rows.length && "None was found here. ", !collection.read_only && "Drag on the page to draw a box.");
  const panel = h("fieldset", { class: "boxes", disabled: isSaving }, advice, h("ul", { class: "rows" }, rows), !collection.read_only && h("div", { class: "actions" }, actions), isSaving && waiting("Saving…"));
  const leaf = (id, text) => id && link(text, `/pages/${id}`, { class: "button" });
  const leaves = h("div", { class: "actions" }, leaf(page.previous, "Previous page"), leaf(page.next, "Next page"));
  return h("div", { class: "spread" }, framed(viewer), h("div", { class: "facts" }, h("h1", {}, title), leaves, section("Illustrations", panel)));
}

export const view = {
  draw: () => h("article", { class: "work" }, shown(use(`pages/${location.pathname.split("/")[2]}`), "Fetching the page…", spread)),
  arrive: () => (drawn = null),
};
