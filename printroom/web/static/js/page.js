// A page of a book, with the boxes round its illustrations, which can be added, redrawn and deleted.

import { collection, get, post, thumbnail, turns } from "./api.js";
import { button, failure, fill, h, section, toast, waiting } from "./dom.js";
import { Camera, Layer, Viewer } from "./viewer.js";
import { baseName, workAddress } from "./works.js";

const element = h("article", { class: "work" });
const takeTurn = turns();
const undoable = [];

async function show() {
  const isLatest = takeTurn();
  fill(element, waiting("Fetching the page…"));
  try {
    const page = await get(`pages/${location.pathname.split("/")[2]}`);
    if (!isLatest()) return;
    history.replaceState(null, "", `/pages/${page.id}`); // the work that led here may be deleted
    fill(element, spread(page));
  } catch (error) {
    if (isLatest()) fill(element, failure(error, show, h("a", { href: "/" }, "Go to the collection")));
  }
}

function spread(page) {
  const title = baseName(page.file) + (page.page ? `, page ${page.page}` : "");
  document.title = `${title} · ${collection.name}`;
  const viewer = new Viewer(new Camera(page), [new Layer(page, title)], collection.read_only ? null : (box) => offer(box));
  page.boxes.forEach(({ region }) => viewer.mark(region));
  const panel = h("fieldset", { class: "boxes" });

  async function write(job) {
    panel.disabled = true; // so that a double click decides once
    panel.append(waiting("Saving…"));
    await job().catch((error) => toast(error.message));
    if (element.isConnected) show();
  }
  const change = (body) => write(async () => undoable.push((await post(`pages/${page.id}/boxes`, body)).batch));
  const undo = () => write(() => post("boxes/undo", { batch: undoable.pop() }));

  function offer(drawn) {
    const rows = page.boxes.filter(({ work }) => work).map(({ work }) => {
      const picture = h("a", { class: "strip", href: workAddress(work) }, h("img", { src: `${thumbnail(work)}?${Date.now()}`, alt: "An illustration" }));
      const act = drawn ? button("Use the new box", () => change({ work, region: drawn })) : button("Delete", () => change({ work }));
      return h("li", {}, picture, !collection.read_only && act);
    });
    const actions = [
      drawn && button("Add as an illustration", () => change({ region: drawn }), { class: "primary" }),
      drawn && button("Cancel", () => (viewer.outline(null), offer(null))),
      !drawn && undoable.length && button("Undo", undo),
    ];
    const advice = [!rows.length && "None was found here. ", !collection.read_only && "Drag on the page to draw a box."];
    fill(panel, h("p", { class: "note" }, advice), h("ul", { class: "predictions" }, rows), h("div", { class: "actions" }, actions));
  }
  offer(null);
  const leaf = (id, text) => id && h("a", { class: "button", href: `/pages/${id}` }, text);
  const leaves = h("div", { class: "actions" }, leaf(page.previous, "Previous page"), leaf(page.next, "Next page"));
  return h("div", { class: "spread" }, viewer.element, h("div", { class: "facts" }, h("h1", {}, title), leaves, section("Illustrations", panel)));
}

export const view = { element, show };
