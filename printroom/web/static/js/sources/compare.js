// A copy and a source, aligned: side by side, overlaid or blinking, with one zoom for both.

import { address, collection, get, post } from "../api.js";
import { button, failure, fill, h, waiting } from "../dom.js";
import { Camera, Layer, Viewer } from "../viewer.js";
import { titleOf } from "../works.js";

export const RELATIONS = { "same-plate": "Same plate", copy: "Copy", partial: "Partial", unrelated: "Unrelated" };
const MODES = { beside: "Side by side", overlay: "Overlay", blink: "Blink" };

export async function compare(copy, hit, onVerdict) {
  const pair = { picture: copy.id, source: hit.id, region: copy.region?.join() };
  const [panes, modes] = [h("div", { class: "panes" }, waiting("Aligning the two…")), h("div", { class: "actions modes" })];
  const figure = h("a", { href: address("/api/figure", { ...pair, format: "pdf" }), download: true }, "Figure (PDF)");
  const dialog = h(
    "dialog",
    { class: "compare", "aria-label": "Comparison", onclose: () => dialog.remove() },
    h("header", {}, h("h2", {}, titleOf(hit)), modes, figure, button("Close", () => dialog.close())),
    panes,
    !collection.read_only && verdictForm(copy, hit, onVerdict),
  );
  document.body.append(dialog);
  dialog.showModal();

  async function align() {
    try {
      showPair(copy, hit, await get("compare", pair), panes, modes);
    } catch (error) {
      fill(panes, failure(error, align));
    }
  }
  await align();
}

function showPair(copy, hit, match, panes, modes) {
  const camera = new Camera(copy, match.query_region);
  const sourceName = match.mirrored ? "The source, reversed to match" : "The source";
  const pane = (caption, ...layers) => h("figure", {}, new Viewer(camera, layers).element, h("figcaption", {}, caption));
  const oninput = () => panes.style.setProperty("--opacity", opacity.value);
  const opacity = h("input", { type: "range", min: 0, max: 1, step: 0.05, value: 0.5, "aria-label": "Strength of the source", oninput });
  const buttons = Object.entries(MODES).map(([mode, text]) => button(text, () => choose(mode), { "data-mode": mode }));

  function choose(mode) {
    const [below, above] = [new Layer(copy, copy.name), new Layer(hit, sourceName, match.transform)];
    buttons.forEach((one) => (one.ariaPressed = one.dataset.mode === mode));
    opacity.hidden = mode !== "overlay";
    panes.dataset.mode = mode;
    fill(panes, mode === "beside" ? [pane(copy.name, below), pane(sourceName, above)] : pane(`${copy.name}, under ${sourceName.toLowerCase()}`, below, above));
  }
  fill(modes, buttons, opacity);
  choose("beside");
}

function verdictForm(copy, hit, onVerdict) {
  const note = h("input", { type: "text", placeholder: "A note: what was changed, and why you think so", "aria-label": "Note" });
  const outcome = h("span", { role: "status" });
  const options = Object.entries(RELATIONS).map(([value, text]) =>
    h("label", {}, h("input", { type: "radio", name: "relation", value, required: true, checked: value === hit.verdict }), text),
  );
  async function send(path, body, told) {
    try {
      fill(outcome, told(await post(path, body)));
      onVerdict();
    } catch (error) {
      fill(outcome, error.message);
    }
  }
  function onsubmit(event) {
    event.preventDefault();
    const said = { picture: copy.id, source: hit.id, region: copy.region, relation: event.target.relation.value, note: note.value };
    send("verdicts", said, ({ batch }) => ["Recorded. ", button("Undo", () => send("verdicts/undo", { batch }, () => "Undone."), { class: "link" })]);
  }
  return h("form", { class: "actions", onsubmit }, options, note, h("button", { class: "primary" }, "Record verdict"), outcome);
}
