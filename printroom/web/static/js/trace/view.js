// Who copied whom among a search's works, and the figures that recur in them.

import { address, collection, image } from "../api.js";
import { redraw, shown, use } from "../data.js";
import { button, choice, counted, h, link, note, section, state } from "../dom.js";
import { plateButton } from "../plate.js";
import { go, remember, remembered } from "../router.js";
import { titleOf, workAddress } from "../works.js";
import { chain } from "./chain.js";

const PAGE = 20;
const REACHES = { "": "Against the whole collection", true: "Only among themselves" };

function motif(details, works) {
  const pictures = details.map(({ work, region, mirrored }) => {
    const picture = h("img", { src: image(work, 400, region), alt: `Detail of ${titleOf(works.get(work))}`, loading: "lazy", class: mirrored ? "mirrored" : "" });
    const facts = [h("span", { class: "title" }, titleOf(works.get(work))), h("span", {}, mirrored && "shown in reverse")];
    return h("li", {}, link(picture, workAddress(work)), h("div", { class: "caption" }, facts));
  });
  return [h("div", { class: "chain" }, h("ol", {}, pictures)), plateButton(details.map(({ work, region, mirrored }) => [work, ...region].join() + (mirrored ? ",r" : "")))];
}

function findings({ chains, motifs, traced, notices }, query) {
  const [works, count] = [new Map(chains.flatMap((one) => one.works).map((work) => [work.id, work])), PAGE * (remembered().pages ?? 1)];
  const exported = (format, text) => link(text, address("/api/trace", { ...query, format }));
  const summary = note(`${counted(traced, "work")} traced: ${counted(chains.length, "chain")}, ${counted(motifs.length, "motif")}. `, notices, " Export ", exported("csv", "CSV"), " · ", exported("graphml", "GraphML"));
  if (!chains.length) return [summary, state("No copy was found", "None of these works shares a composition or a figure with another.")];
  const more = Math.max(chains.length, motifs.length) > count && button("More", () => (remember({ pages: count / PAGE + 1 }), redraw()), { class: "more" });
  return [
    summary,
    note("An arrow leads to the later work, where dates, makers or a verdict settle that. A dashed arc is a shared part. Choose an arc to compare the two."),
    motifs.slice(0, count).map((details, at) => section(`Motif ${at + 1}`, motif(details, works))),
    chains.slice(0, count).map((one, at) => section(`Chain ${at + 1}`, chain(one), plateButton(one.works.map(({ id }) => id)))),
    more,
  ];
}

function draw() {
  document.title = `Trace · ${collection.name}`;
  if (!collection.can_trace) return state("Tracing needs the networks", "Let indexing finish, or add them with: printroom index --models");
  const given = new URLSearchParams(location.search);
  const query = Object.fromEntries([...given.keys()].map((name) => [name, given.getAll(name)]));
  const reach = choice("Where to look", REACHES, given.get("within") ?? "", (within) => go(address("/trace", { ...query, within })));
  const page = shown(use("trace", query, true), "Comparing the works. The first time, allow a minute for every thousand…", (found) => findings(found, query));
  return h("div", { class: "wide trace" }, h("div", { class: "toolbar" }, h("h1", {}, "Trace"), reach), page);
}

export const view = { draw };
