// The sets that a work is in, and the notes on it.

import { address, collection } from "../api.js";
import { redraw } from "../data.js";
import { decide, gather, undoButton } from "../deciding.js";
import { button, form, h, link, section, when } from "../dom.js";

const drafts = new Map(); // by work: the text and region of a note that is not yet saved

export function setSection({ id, sets = [] }) {
  const leave = (name) => button("Take out", () => decide("sets/remove", { name, ids: [id] }, `Taken from ${name}.`), { class: "link", "aria-label": `Take out of ${name}` });
  const rows = sets.map((name) => h("li", { key: name }, h("span", { class: "tags" }, link(name, address("/sets", { name })), leave(name))));
  return !collection.read_only && section("Sets", h("ul", { class: "rows" }, rows), button("Add to a set…", () => gather(1, "sets", { ids: [id] })));
}

export function noteSection({ id, notes = [] }, viewer) {
  if (collection.read_only) return null;
  const draft = drafts.get(id) ?? drafts.set(id, { text: "", region: null }).get(id);
  viewer.mark(notes.flatMap(({ region }) => (region ? [region] : [])));
  function setRegion(region) {
    draft.region = region;
    viewer.drawBoxes(null);
    viewer.outline(region);
    redraw();
  }
  async function save() {
    if (!(await decide("notes", { work: id, ...draft }, "Noted."))) return;
    draft.text = "";
    setRegion(null);
  }
  const rows = notes.map((one) => {
    const place = one.region && button("Show where", () => (viewer.outline(one.region), viewer.camera.reset(), viewer.element.focus()), { class: "link" });
    const signed = h("small", {}, `${one.who}, ${when(one.made)}`);
    return h("li", { key: one.batch }, h("p", { class: "written" }, one.text), h("p", { class: "tags" }, signed, place, undoButton(one, one.text, "Remove")));
  });
  const text = h("textarea", { required: true, maxlength: 20000, rows: 2, "aria-label": "A new note", value: draft.text, oninput: ({ target }) => (draft.text = target.value) });
  const placing = draft.region
    ? button("On the whole picture", () => setRegion(null), { class: "link" })
    : [
        button(viewer.onBox ? "Now drag on the picture" : "Mark a region", () => (viewer.drawBoxes(viewer.onBox ? null : setRegion), redraw()), { class: "link" }),
        button("On the part in view", () => setRegion(viewer.visibleBox), { class: "link" }),
      ];
  return section("Notes", h("ul", { class: "notes" }, rows), form(save, {}, text, h("button", {}, "Save note"), placing));
}
