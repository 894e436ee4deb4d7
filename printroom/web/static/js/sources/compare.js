// A copy and a source, aligned: side by side, overlaid or blinking, with one zoom for both.

import { address, collection, get } from "../api.js";
import { decide, undo } from "../deciding.js";
import { button, field, fill, form, framed, h, link, openDialog, state, waiting } from "../dom.js";
import { Camera, Layer, Viewer } from "../viewer.js";
import { titleOf } from "../works.js";
import { queryOf, RELATIONS } from "./verdicts.js";

const DIRECTIONS = { "from-source": "The first follows the second", "from-query": "The second follows the first", unknown: "Order unknown" };
const MODES = { beside: "Side by side", overlay: "Overlay", blink: "Blink" };

export function compare(copy, hit) {
  const pair = { picture: copy.id, source: hit.id, region: copy.region?.join() };
  const dialog = openDialog({ class: "compare", "aria-label": "Comparison" });
  const now = { mode: "beside", opacity: 0.5 };

  function change(changes) {
    const { match, error, mode, opacity, panes } = Object.assign(now, changes);
    const modes = Object.entries(MODES).map(([one, text]) => button(text, () => change({ mode: one }), { "aria-pressed": one === mode }));
    const strength = h("input", { type: "range", min: 0, max: 1, step: 0.05, value: opacity, "aria-label": "Strength of the source", oninput: ({ target }) => change({ opacity: target.value }) });
    const figure = link("Figure (PDF)", address("/api/figure", { ...pair, format: "pdf" }));
    const pictures = match && panes[mode === "beside" ? 0 : 1].map(([caption, viewer]) => h("figure", {}, framed(viewer), h("figcaption", {}, caption)));
    fill(
      dialog,
      h("header", {}, h("h2", {}, titleOf(hit)), h("div", { class: "actions modes" }, match && modes, mode === "overlay" && strength), figure, button("Close", () => dialog.close())),
      h("div", { class: "panes", "data-mode": mode, style: { "--opacity": opacity } }, pictures || (error ? state("That did not work", error.message, button("Try again", align)) : waiting("Aligning the two…"))),
      !collection.read_only && verdictForm(copy, hit, now, recall),
    );
  }

  const align = () => get("compare", pair).then((match) => change({ match, panes: panesOf(copy, hit, match) }), (error) => change({ error }));

  async function recall(told) {
    const isThisPair = (one) => queryOf(one) === copy.id && `${one.region ?? ""}` === (pair.region ?? "");
    change({ told, earlier: (await get("verdicts", { picture: hit.id }).catch(() => [])).find(isThisPair) });
  }
  change({});
  dialog.querySelector("header > button").focus();
  align();
  recall();
}

/** Captions and viewers: two side by side, and one with both layers. */
function panesOf(copy, hit, match) {
  const camera = new Camera(copy, match.query_region);
  const name = match.mirrored ? "The source, reversed to match" : "The source";
  const [below, above] = [() => new Layer(copy, copy.name), () => new Layer(hit, name, match.transform)];
  const pane = (caption, ...layers) => [caption, new Viewer(camera, layers.map((make) => make()))];
  return [[pane(copy.name, below), pane(name, above)], [pane(`${copy.name}, under ${name.toLowerCase()}`, below, above)]];
}

function verdictForm(copy, hit, { earlier, told }, recall) {
  const options = Object.entries(RELATIONS).map(([value, text]) =>
    h("label", {}, h("input", { type: "radio", name: "relation", value, required: true, defaultChecked: value === earlier?.relation }), text),
  );
  const note = field({ type: "text", name: "note", value: earlier?.note, placeholder: "A note: what was changed, and why you think so", "aria-label": "Note" });
  async function record(said) {
    const isUntouched = said.note === (earlier?.note ?? ""); // a colleague may have written one meanwhile
    const direction = ["copy", "version", "partial"].includes(said.relation) ? said.direction : null;
    const body = { picture: copy.id, source: hit.id, region: copy.region, ...said, direction, note: isUntouched ? null : said.note, overrule: false };
    await recall((await decide("verdicts", body)) ? "Recorded. " : "Nothing was recorded. ");
  }
  const takeBack = earlier && button("Undo", async () => recall((await undo([earlier.batch], earlier.who)) && "Undone. "), { class: "link" });
  const orders = Object.entries(DIRECTIONS).map(([value, text]) => h("option", { value, defaultSelected: value === earlier?.direction }, text));
  return form(record, {}, options, h("select", { name: "direction", "aria-label": "Which came first" }, orders), note, h("button", { class: "primary" }, "Record verdict"), h("span", { role: "status" }, told, earlier && `By ${earlier.who}. `, takeBack));
}
