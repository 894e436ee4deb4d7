// Who decided what, and where people differ.

import { address, collection } from "./api.js";
import { shown, use } from "./data.js";
import { undoButton } from "./deciding.js";
import { counted, h, link, note, state, when } from "./dom.js";
import { asked } from "./router.js";
import { thumbnailOf, titleOf, workAddress } from "./works.js";

const PAGE = 50;

function pictured({ ids, works }) {
  const links = works.map((work) => link([thumbnailOf(work), h("small", { "aria-hidden": "true" }, titleOf(work))], workAddress(work.id)));
  return h("div", { class: "pictured" }, links, ids.length > works.length && h("small", {}, `${counted(ids.length, "work")} in all`));
}

export function eventList(events, withWorks = true, standing = null) {
  const rows = events.map((event) => {
    const { batch, who, said, made, undone } = event;
    const fate = undone ? `Undone by ${undone.who}, ${when(undone.made)}` : { undone: "Undone", held: "Held, as the picture has changed" }[event.state];
    const flag = (fate || event === standing) && h("span", { class: "flag" }, fate ?? "stands");
    const told = h("p", { class: `written ${event.state}` }, link(who, address("/history", { who })), ` ${said}`);
    return h("li", { key: batch }, told, h("p", { class: "tags" }, h("small", {}, when(made)), flag, event.state !== "undone" && undoButton(event, said)), withWorks && pictured(event));
  });
  return h("ul", { class: "events" }, rows);
}

const dispute = (sides) => h("section", { class: "dispute" }, pictured(sides.at(-1)), eventList(sides, false, sides.at(-1)));

function draw() {
  document.title = `History · ${collection.name}`;
  const { show, who, offset = 0 } = asked();
  const found = use(show ? "disagreements" : "history", { who, offset, limit: PAGE }, scrollY > 50);
  const tab = (text, to) => link(text, address("/history", { show: to }), { "aria-current": show === to && !who && "true" });
  const none = show ? state("Nobody disagrees", "Where two people decide differently, both are listed here.") : state("No decisions yet", "Labels, verdicts, sets and notes are listed here.");
  const page = (rows) => [
    !rows.length ? none : show ? rows.map(dispute) : eventList(rows),
    rows.length === PAGE && link("Earlier", address("/history", { show, who, offset: +offset + PAGE }), { class: "button" }),
  ];
  const tabs = h("p", { class: "tabs" }, tab("All decisions"), tab("Disagreements", "disagreements"));
  return h("div", { class: "column" }, h("h1", {}, "History"), tabs, who && note(`Decided by ${who}.`), shown(found, "Fetching the decisions…", page));
}

export const view = { draw, decides: true };
