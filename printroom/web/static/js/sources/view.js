// What was this copied from? The picture on one side, with a box if a detail is meant, and the hits on the other.

import { address, collection, get, isUpload, picturePath, thumbnail, turns } from "../api.js";
import { button, counted, failure, fill, h, section, state, toast, waiting } from "../dom.js";
import { go } from "../router.js";
import { Camera, Layer, Viewer } from "../viewer.js";
import { bylineOf, strip, titleOf, workAddress } from "../works.js";
import { compare, RELATIONS } from "./compare.js";

const MIN_SIDE = 16;
const MAX_KIN = 8;
const element = h("div", { class: "sources" });
const [controls, hits] = [h("div", { class: "actions" }), h("div", { class: "hits" })];
const takeTurn = turns();
let picture, viewer;

const asked = () => Object.fromEntries(new URLSearchParams(location.search));
const amend = (changes) => go(address("/sources", { ...asked(), ...changes }));
const askedRegion = () => asked().region?.split(",").map(Number);
const chooser = (text, kind) => button(text, () => document.getElementById("file").click(), { class: kind });

async function show() {
  const isLatest = takeTurn();
  document.title = `Sources · ${collection.name}`;
  if (!collection.can_trace || !asked().picture) return fill(element, invitation());
  try {
    if (picture?.id !== asked().picture) {
      const found = await get(picturePath(asked().picture));
      if (!isLatest()) return;
      picture = found;
      viewer = new Viewer(new Camera(picture), [new Layer(picture, "The copy")], traceBox);
    }
    if (!element.contains(viewer.element)) {
      const hint = h("p", { class: "note" }, "Drag a box to trace one figure.", h("span", { class: "wide-only" }, " Hold Shift to move the picture."));
      fill(element, h("div", { class: "spread" }, h("div", { class: "query" }, viewer.element, hint), h("div", { class: "facts" }, h("h1", {}, "Sources"), controls, hits)));
    }
    viewer.outline(askedRegion());
    fill(controls, controlsOf(asked()));
    fill(hits, waiting("Comparing it with the collection, both ways round…"));
    const answer = await get("sources", { ...asked(), limit: 12 });
    if (isLatest()) fill(hits, hitLists(answer));
  } catch (error) {
    if (isLatest()) fill(hits.isConnected ? hits : element, failure(error, show, chooser("Choose another picture")));
  }
}

function invitation() {
  if (!collection.can_trace) {
    return state("Finding sources needs the networks", "Let indexing finish, or add them with: printroom index --models");
  }
  const advice = "Drop or paste a photograph of a tile panel, a painting or a copy. It may be reversed, partial, or in another medium. You can also start from any work's page.";
  return h("div", { class: "dropzone" }, state("What was this copied from?", advice, chooser("Choose a picture", "primary")));
}

function traceBox(box) {
  if (Math.min(box[2], box[3]) >= MIN_SIDE) return amend({ region: box.join() });
  viewer.outline(askedRegion());
  toast("That box is too small to trace. Draw a larger one.");
}

function controlsOf({ region, before, collapse }) {
  const year = h("input", { type: "number", value: before, placeholder: "year", onchange: () => amend({ before: year.value }) });
  const grouped = h("input", { type: "checkbox", checked: collapse !== "false", onchange: () => amend({ collapse: grouped.checked ? "" : "false" }) });
  return [
    region ? button("Use the whole picture", () => amend({ region: "" })) : button("Trace the part in view", () => traceBox(viewer.visibleBox)),
    chooser("Another picture"),
    collection.roles.date && h("label", {}, "No later than", year),
    h("label", {}, grouped, "One hit for each family"),
  ];
}

function hitLists(answer) {
  const list = (convincing) => h("ol", {}, answer.hits.filter((hit) => hit.convincing === convincing).map(hitCard));
  const advice = "Its source may not be in this collection. Try a box around one figure, or a straighter photograph.";
  return [
    answer.convincing ? section("Convincing", list(true)) : h("p", { class: "verdictless" }, h("strong", {}, "Nothing is convincing. "), advice),
    answer.hits.some((hit) => !hit.convincing) && section("Nearest, but not convincing", list(false)),
  ];
}

function hitCard(hit) {
  const [left, top, width, height] = hit.region.map((length, at) => `${(100 * length) / (at % 2 ? hit.height : hit.width)}%`);
  const open = () => compare({ ...picture, region: askedRegion(), name: isUpload(picture.id) ? "Your picture" : "The copy" }, hit, show);
  const outlined = h("span", { class: "outlined" }, h("img", { src: thumbnail(hit.id), alt: "" }), h("span", { class: "outline", style: { left, top, width, height } }));
  const flags = [hit.mirrored && "reversed", hit.verdict && `verdict: ${RELATIONS[hit.verdict].toLowerCase()}`];
  const kin = hit.family.length && [
    h("p", { class: "note" }, `${counted(hit.family.length, "other work")} in its family`),
    strip(hit.family.slice(0, MAX_KIN).map((relative) => relative.id), "A work of the same family"),
  ];
  return h(
    "li",
    { class: "hit", onpointerenter: () => viewer.outline(hit.query_region), onpointerleave: () => viewer.outline(askedRegion()) },
    button(outlined, open, { class: "plain", tabindex: -1, "aria-hidden": "true" }),
    h(
      "div",
      {},
      h("h3", {}, h("a", { href: workAddress(hit.id) }, titleOf(hit))),
      h("p", { class: "note" }, bylineOf(hit)),
      h("p", { class: "tags" }, button("Compare", open), flags.map((flag) => flag && h("span", { class: "flag" }, flag)), h("small", {}, `score ${hit.score.toFixed(2)}`)),
      kin,
    ),
  );
}

export const view = {
  element,
  show,
  changed: () => hits.isConnected || show(),
  leave: () => document.querySelector("dialog")?.close(),
  takePicture: (id) => go(address("/sources", { picture: id })),
};
