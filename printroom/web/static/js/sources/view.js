// What was this copied from? The picture on one side, with a box if a detail is meant, and the hits on the other.

import { address, collection, isUpload, picturePath, thumbnail } from "../api.js";
import { shown, use } from "../data.js";
import { button, counted, field, framed, h, section, state, toast } from "../dom.js";
import { asked, go } from "../router.js";
import { keptViewer } from "../viewer.js";
import { bylineOf, strip, titleOf, workAddress } from "../works.js";
import { compare } from "./compare.js";
import { RELATIONS, verdictSection } from "./verdicts.js";

const MIN_SIDE = 16;
const MAX_KIN = 8;
const viewerOf = keptViewer();
let picture, viewer;

const amend = (changes) => go(address("/sources", { ...asked(), ...changes }));
const askedRegion = () => asked().region?.split(",").map(Number);
const chooser = (text, kind) => button(text, () => document.getElementById("file").click(), { class: kind });

function draw() {
  document.title = `Sources · ${collection.name}`;
  if (!collection.can_trace || !asked().picture) return invitation();
  return h("div", { class: "sources" }, shown(use(picturePath(asked().picture), {}, true), "Fetching the picture…", spread, chooser("Choose another picture")));
}

function spread(found) {
  [picture, viewer] = [found, viewerOf(found, "The copy")];
  viewer.drawBoxes(traceBox);
  viewer.outline(askedRegion());
  const hint = h("p", { class: "note" }, "Drag a box to trace one figure.", h("span", { class: "wide-only" }, " Hold Shift to move the picture."));
  const hits = shown(use("sources", { ...asked(), limit: 12 }, true), "Comparing it with the collection, both ways round…", hitLists, chooser("Choose another picture"));
  const facts = [h("h1", {}, "Sources"), h("div", { class: "actions" }, controlsOf(asked())), h("div", { class: "hits" }, hits), verdictSection(picture.id)];
  return h("div", { class: "spread" }, h("div", { class: "query" }, framed(viewer), hint), h("div", { class: "facts" }, facts));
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
  const year = field({ type: "number", value: before, placeholder: "year", onchange: ({ target }) => amend({ before: target.value }) });
  const grouped = h("input", { type: "checkbox", checked: collapse !== "false", onchange: ({ target }) => amend({ collapse: target.checked ? "" : "false" }) });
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
  const open = () => compare({ ...picture, region: askedRegion(), name: isUpload(picture.id) ? "Your picture" : "The copy" }, hit);
  const outlined = h("span", { class: "outlined" }, h("img", { src: thumbnail(hit.id), alt: "" }), h("span", { class: "outline", style: { left, top, width, height } }));
  const flags = [hit.mirrored && "reversed", hit.verdict && `verdict: ${RELATIONS[hit.verdict].toLowerCase()}`];
  const kin = hit.family.length && [
    h("p", { class: "note" }, `${counted(hit.family.length, "other work")} in its family`),
    strip(hit.family.slice(0, MAX_KIN).map((relative) => relative.id), "A work of the same family"),
  ];
  return h(
    "li",
    { key: hit.id, class: "hit", onpointerenter: () => viewer.outline(hit.query_region), onpointerleave: () => viewer.outline(askedRegion()) },
    button(outlined, open, { class: "plain", tabindex: -1, "aria-hidden": "true" }),
    h(
      "div",
      {},
      h("h3", {}, h("a", { id: `hit-${hit.id}`, href: workAddress(hit.id) }, titleOf(hit))),
      h("p", { class: "note" }, bylineOf(hit)),
      h("p", { class: "tags" }, button("Compare", open), flags.map((flag) => flag && h("span", { class: "flag" }, flag)), h("small", {}, `score ${hit.score.toFixed(2)}`)),
      kin,
    ),
  );
}

export const view = { draw, takePicture: (id) => go(address("/sources", { picture: id })) };
