// Reviewing suggestions for a label, by keyboard or by hand, many at once.

import { address, collection, progress } from "../api.js";
import { failure, redraw, use } from "../data.js";
import { button, choice, field, form, h, isTyping, link, number, percent, state, waiting } from "../dom.js";
import { asked, go, remember, remembered } from "../router.js";
import { captionOf, thumbnailOf, tile, workAddress } from "../works.js";
import { deskOf } from "./desk.js";
import { fullName, labelList, withoutNetworks } from "./labels.js";

const BATCH = 48;
let [desk, focused] = [];

const cardOf = (id) => document.getElementById(`card-${id}`);
const toggle = (id) => desk.selected.delete(id) || desk.selected.add(id);
const amend = (changes) => go(address("/review", { ...asked(), ...changes }));

function selectAll() {
  const select = !desk.ids.every((id) => desk.selected.has(id));
  desk.ids.forEach((id) => desk.selected[select ? "add" : "delete"](id));
  redraw();
}

function draw() {
  document.title = `Review · ${collection.name}`;
  const { label, unsure = "", q = "" } = asked();
  if (!(desk = label && deskOf(label))) return labelList();
  const pages = Array.from({ length: remembered().pages ?? 1 }, (_, at) => use("suggestions", { label, unsure, q, limit: BATCH, offset: at * BATCH }));
  const [error, isWhole] = [pages.find((page) => page.error)?.error, pages.every((page) => page.value)];
  const events = use("history").value ?? [];
  if (isWhole || desk.question !== `${unsure} ${q}`) desk.update(`${unsure} ${q}`, pages.flatMap((page) => page.value ?? []), events);
  desk.keep();
  const counts = use("labels").value?.find((one) => fullName(one) === label || one.label === label);
  const isLearning = progress.updating || progress.indexing;
  const tally = [counts && `${number(counts.labelled)} labelled, ${number(counts.predicted)} predicted, ${number(counts.rejected)} rejected. `, isLearning && "Learning…"];
  const another = link("Choose another label", "/review");
  const none = q ? state("Nothing matches", "No work that is left to review has these words.") : state("Nothing left to review", "Every work has been judged for this label.", another);
  const more = pages.at(-1).value?.length === BATCH && button("More", () => (remember({ pages: pages.length + 1 }), redraw()), { class: "more" });
  const grid = { class: "grid", role: "listbox", "aria-multiselectable": "true", "aria-label": "Suggestions", ref: () => void queueMicrotask(followCurrent) };
  return h(
    "div",
    { class: "review" },
    toolbar(label, unsure, q),
    h("p", { class: "note", role: "status" }, tally),
    h("p", { class: "note wide-only" }, "Arrows move, Space selects, Shift and an arrow selects as it goes, and Enter opens the work."),
    withoutNetworks(),
    desk.cards.length && h("ul", grid, desk.cards.map(card)),
    error ? failure(error, another) : !isWhole ? waiting("Finding suggestions…") : desk.cards.length ? more : isLearning ? waiting("Learning the label…") : none,
  );
}

/** The focus goes with the card in hand, unless the reader is busy elsewhere. */
function followCurrent() {
  const card = desk && cardOf(desk.current);
  if (!card || card === focused || document.activeElement.matches("input, select, dialog *, nav *")) return;
  (focused = card).focus();
}

function toolbar(label, unsure, q) {
  const action = (text, key, act, kind) => button([text, h("kbd", {}, key)], act, { class: kind });
  const actions = [
    action("Confirm", "Y", () => desk.decide("confirm"), "primary"),
    action("Reject", "N", () => desk.decide("reject")),
    action("Select all", "A", selectAll),
    action("Undo", "U", () => desk.undo()),
  ];
  const oninput = (event) => !event.target.value && !event.inputType && amend({ q: "" });
  const finder = field({ name: "q", type: "search", value: q, oninput, "aria-label": "Search the suggestions", placeholder: "Search among them" });
  return h(
    "div",
    { class: "toolbar" },
    h("h1", {}, link("Review", "/review"), " › ", label.replace(/^.*?=/, "")),
    form((words) => (amend(words), document.activeElement.blur()), {}, finder),
    choice("Order", { "": "Likeliest first", true: "Least sure first" }, unsure, (order) => amend({ unsure: order })),
    h("div", { class: "actions" }, actions),
  );
}

function card({ work, score, kind }) {
  function onclick(event) {
    const [from, to] = [desk.current, work.id].map((id) => desk.ids.indexOf(id)).sort((first, second) => first - second);
    if (event.shiftKey) desk.ids.slice(from, to + 1).forEach((id) => desk.selected.add(id));
    else toggle(work.id);
    desk.current = work.id;
    redraw();
  }
  const attributes = { id: `card-${work.id}`, role: "option", "aria-selected": desk.selected.has(work.id), tabindex: work.id === desk.current ? 0 : -1, onclick };
  const omitted = kind === "missing" && h("div", { class: "marks" }, h("span", { class: "flag" }, "catalogue omits it"));
  return tile(work, attributes, thumbnailOf(work), captionOf(work, h("span", {}, score >= 0 && percent(score))), omitted);
}

/** The card that an arrow leads to. Rows differ in length, so up and down go by where the cards lie. */
function towards(key) {
  const [ids, current] = [desk.ids, cardOf(desk.current)];
  if (key === "ArrowLeft" || key === "ArrowRight") return ids[ids.indexOf(desk.current) + (key === "ArrowLeft" ? -1 : 1)];
  const middle = (one) => one.offsetLeft + one.offsetWidth / 2;
  const beyond = ids.filter((id) => (cardOf(id).offsetTop - current.offsetTop) * (key === "ArrowUp" ? -1 : 1) > 0);
  const distance = (one) => 100 * Math.abs(one.offsetTop - current.offsetTop) + Math.abs(middle(one) - middle(current));
  return beyond.sort((first, second) => distance(cardOf(first)) - distance(cardOf(second)))[0];
}

addEventListener("keydown", (event) => {
  if (!desk || location.pathname !== "/review" || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const anywhere = { y: () => desk.decide("confirm"), n: () => desk.decide("reject"), a: selectAll, u: () => desk.undo() };
  const onCard = { " ": () => toggle(desk.current), enter: () => go(workAddress(desk.current)) };
  const key = event.key.toLowerCase();
  const act = anywhere[key] ?? (event.target === cardOf(desk.current) && onCard[key]);
  if (act && !event.repeat) act();
  else if (desk.current && key.startsWith("arrow")) {
    const next = towards(event.key) ?? desk.current;
    if (event.shiftKey) desk.selected.add(desk.current).add(next);
    desk.current = next;
  } else return;
  event.preventDefault();
  redraw();
});

export const view = { draw, decides: true };
