// Reviewing suggestions for a label, by keyboard or by hand, many at once.

import { address, collection, get, post, progress, turns } from "./api.js";
import { button, choice, counted, failure, fill, h, isTyping, number, percent, state, toast, waiting } from "./dom.js";
import { go } from "./router.js";
import { captionOf, thumbnailOf, tile, workAddress } from "./works.js";

const BATCH = 48;
const STEADY = 6; // cards after the one in hand that new suggestions leave in place
const element = h("div", { class: "review" });
const grid = h("ul", { class: "grid", role: "listbox", "aria-multiselectable": "true", "aria-label": "Suggestions" });
const [tally, foot] = [h("p", { class: "note", role: "status" }), h("div")];
const takeTurn = turns();
let label, decided, undoable, current;
let writes = Promise.resolve(); // one at a time, so that an undo never overtakes what it undoes

const asked = () => Object.fromEntries(new URLSearchParams(location.search));
const fullName = (one) => `${one.column}=${one.label}`;
const cards = () => [...grid.children];
const isSelected = (card) => card.ariaSelected === "true";

async function show() {
  document.title = `Review · ${collection.name}`;
  [label, decided, undoable, current] = [asked().label, new Set(), [], null];
  if (collection.read_only) {
    return fill(element, state("This collection is served read-only", "To review labels, start printroom serve without --read-only."));
  }
  if (!label) return showLabels();
  const order = choice("Order", { "": "Likeliest first", true: "Least sure first" }, asked().unsure ?? "", (unsure) =>
    go(address("/review", { label, unsure })),
  );
  const action = (text, key, act, kind) => button([text, h("kbd", {}, key)], act, { class: kind });
  const actions = [
    action("Confirm", "Y", () => decide("confirm"), "primary"),
    action("Reject", "N", () => decide("reject")),
    action("Select all", "A", selectAll),
    action("Undo", "U", undo),
  ];
  const heading = h("h1", {}, h("a", { href: "/review" }, "Review"), " › ", label.replace(/^.*?=/, ""));
  const keys = h("p", { class: "note wide-only" }, "Arrows move, Space selects, Shift and an arrow selects as it goes, and Enter opens the work.");
  fill(element, h("div", { class: "toolbar" }, heading, order, h("div", { class: "actions" }, actions)), tally, keys, fill(grid), fill(foot, waiting("Finding suggestions…")));
  await refresh();
}

async function showLabels() {
  const isLatest = takeTurn();
  const name = h("input", { required: true, "aria-label": "Label", placeholder: "A label, such as ship" });
  const description = h("input", { "aria-label": "Description", placeholder: "What it looks like, if the name does not say" });
  async function onsubmit(event) {
    event.preventDefault();
    await post("labels", { label: name.value, description: description.value }).then(
      (made) => go(address("/review", { label: fullName(made) })),
      (error) => toast(error.message),
    );
  }
  const advice = "Name a subject. printroom suggests works, and learns from each one that you confirm or reject.";
  const form = h("form", { class: "actions", onsubmit }, name, description, h("button", { class: "primary" }, "Start"));
  const list = h("div", {}, waiting("Fetching the labels…"));
  fill(element, h("div", { class: "naming" }, h("h1", {}, "Review"), h("p", {}, advice), form, h("p", {}, h("a", { href: "/iconclass" }, "Iconclass notations for the works without labels")), list));
  const shown = await get("labels").then(labelTable, (error) => failure(error, show));
  if (isLatest()) fill(list, shown);
}

function labelTable(labels) {
  const counts = ["labelled", "predicted", "rejected"];
  const rows = labels.map((one) => {
    const link = h("a", { href: address("/review", { label: fullName(one) }) }, one.label);
    return h("tr", {}, h("td", {}, link, " ", h("small", {}, one.description ?? one.column)), counts.map((name) => h("td", {}, number(one[name]))));
  });
  return labels.length && h("table", {}, h("tr", { class: "rubric" }, ["label", ...counts].map((name) => h("th", {}, name))), rows);
}

/** Takes in the latest suggestions, but never changes the cards that are in hand or about to be. */
async function refresh() {
  const isLatest = takeTurn();
  try {
    const [suggestions, labels] = await Promise.all([get("suggestions", { label, unsure: asked().unsure, limit: BATCH }), get("labels")]);
    const now = await get("progress");
    if (!isLatest()) return;
    const reach = current ? cards().indexOf(current) + STEADY : -1;
    cards().forEach((card, at) => at > reach && !isSelected(card) && card.remove());
    const placed = new Set(cards().map((card) => card.dataset.id));
    grid.append(...suggestions.filter(({ work }) => !placed.has(work.id) && !decided.has(work.id)).map(cardOf));
    if (!current) hold(cards()[0]);
    const counts = labels.find((one) => fullName(one) === label || one.label === label);
    progress.updating ||= now.updating; // so that its end is seen as a change, however soon that comes
    const learning = now.updating || now.indexing;
    fill(tally, counts && `${number(counts.labelled)} labelled, ${number(counts.predicted)} predicted, ${number(counts.rejected)} rejected. `, learning && "Learning…");
    const finished = state("Nothing left to review", "Every work has been judged for this label.", h("a", { href: "/review" }, "Choose another label"));
    fill(foot, !grid.children.length && (learning ? waiting("Learning the label…") : finished));
  } catch (error) {
    if (isLatest()) fill(foot, failure(error, refresh, h("a", { href: "/review" }, "Choose another label")));
  }
}

function cardOf({ work, score, kind }) {
  function onclick(event) {
    const [from, to] = [current, card].map((one) => cards().indexOf(one)).sort((first, second) => first - second);
    if (event.shiftKey) cards().slice(from, to + 1).forEach((one) => (one.ariaSelected = true));
    else card.ariaSelected = !isSelected(card);
    hold(card);
  }
  const attributes = { role: "option", "aria-selected": "false", tabindex: -1, "data-id": work.id, onclick };
  const omitted = kind === "missing" && h("div", { class: "marks" }, h("span", { class: "flag" }, "catalogue omits it"));
  const card = tile(work, attributes, thumbnailOf(work), captionOf(work, h("span", {}, percent(score))), omitted);
  return card;
}

function hold(card) {
  if (current) current.tabIndex = -1;
  current = card;
  if (!card) return;
  card.tabIndex = 0;
  if (!document.activeElement.matches("input, select")) card.focus();
}

function selectAll() {
  const select = !cards().every(isSelected);
  cards().forEach((card) => (card.ariaSelected = select));
}

function write(job) {
  writes = writes.then(job).catch((error) => toast(error.message)).then(() => element.isConnected && label && refresh());
}

function putBack(chosen) {
  for (const card of chosen) {
    decided.delete(card.dataset.id);
    card.ariaSelected = false;
  }
  grid.prepend(...chosen);
  hold(chosen[0]);
}

function decide(verdict) {
  const chosen = cards().some(isSelected) ? cards().filter(isSelected) : cards().filter((card) => card === current);
  if (!chosen.length) return;
  const [ids, at, sent, history] = [chosen.map((card) => card.dataset.id), cards().indexOf(chosen[0]), label, undoable];
  ids.forEach((id) => decided.add(id));
  chosen.forEach((card) => card.remove());
  hold(cards()[at] ?? cards().at(-1));
  write(async () => {
    const { batches } = await post("decisions", { label: sent, [verdict]: ids }).catch((error) => {
      if (sent === label) putBack(chosen);
      throw error;
    });
    history.push({ batches, chosen });
    toast(`${verdict === "confirm" ? "Confirmed" : "Rejected"} ${counted(ids.length, "work")}.`);
  });
}

function undo() {
  const history = undoable;
  write(async () => {
    if (!history.length) return toast("There is nothing to undo here.");
    await post("decisions/undo", { batches: history.at(-1).batches });
    const { chosen } = history.pop();
    if (history === undoable) putBack(chosen);
    toast(`Took back ${counted(chosen.length, "decision")}.`);
  });
}

/** The card that an arrow leads to. Rows differ in length, so up and down go by where the cards lie. */
function towards(key) {
  if (key === "ArrowLeft" || key === "ArrowRight") return key === "ArrowLeft" ? current.previousSibling : current.nextSibling;
  const middle = (card) => card.offsetLeft + card.offsetWidth / 2;
  const beyond = cards().filter((card) => (card.offsetTop - current.offsetTop) * (key === "ArrowUp" ? -1 : 1) > 0);
  const distance = (card) => 100 * Math.abs(card.offsetTop - current.offsetTop) + Math.abs(middle(card) - middle(current));
  return beyond.sort((first, second) => distance(first) - distance(second))[0];
}

addEventListener("keydown", (event) => {
  if (!grid.isConnected || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const anywhere = { y: () => decide("confirm"), n: () => decide("reject"), a: selectAll, u: undo };
  const onCard = { " ": () => (current.ariaSelected = !isSelected(current)), enter: () => go(workAddress(current.dataset.id)) };
  const key = event.key.toLowerCase();
  const act = anywhere[key] ?? (event.target === current && onCard[key]);
  if (act && !event.repeat) act();
  else if (current && key.startsWith("arrow")) {
    const next = towards(event.key) ?? current;
    if (event.shiftKey) current.ariaSelected = next.ariaSelected = true;
    hold(next);
  } else return;
  event.preventDefault();
});

export const view = { element, show, changed: () => grid.isConnected && refresh() };
