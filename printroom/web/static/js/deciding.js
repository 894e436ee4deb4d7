// Recording decisions: once each, after asking if they go against someone, and with a way back.

import { collection, get, post } from "./api.js";
import { refresh } from "./data.js";
import { ask, button, counted, h, toast } from "./dom.js";

const DOUBLE_TAP = 300; // milliseconds
const underWay = new Set();
let lastClick = { timeStamp: -Infinity };

// The second click of a pair may land on whatever has taken the first one's place.
addEventListener("click", (event) => {
  if (!event.detail || !event.target.closest?.("button") || event.target.closest(".controls")) return;
  const isSameSpot = Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY) < 12;
  const isDoubleTap = event.pointerType === "touch" && isSameSpot && event.timeStamp - lastClick.timeStamp < DOUBLE_TAP;
  lastClick = event;
  if (event.detail < 2 && !isDoubleTap) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

/** The answer with its `batches`, or null if nothing was recorded. `told` is said afterwards, beside Undo. */
export async function decide(path, body, told) {
  const key = path + JSON.stringify(body);
  if (underWay.has(key)) return null;
  underWay.add(key);
  try {
    const answer = await post(path, body).catch(async (error) => {
      if (error.status !== 409) throw error;
      return (await ask("Overrule this?", error.message, "Overrule")) && post(path, { ...body, overrule: true });
    });
    if (answer) answer.batches ??= [answer.batch];
    if (answer && told) toast(told, button("Undo", () => undo(answer.batches), { class: "link" }));
    return answer;
  } catch (error) {
    toast(error.message);
    return null;
  } finally {
    underWay.delete(key);
    refresh();
  }
}

export const judge = (label, verdict, ids, told) => decide("decisions", { label, [verdict]: ids, overrule: false }, told);

export async function undo(batches, who = collection.who) {
  if (who !== collection.who && !(await ask("Undo a colleague's decision?", `This was decided by ${who}.`, "Undo it"))) return null;
  const answer = await decide("decisions/undo", { batches });
  if (answer) toast("Taken back.");
  return answer;
}

export const undoButton = ({ batch, who }, what, text = "Undo") =>
  !collection.read_only && button(text, () => undo([batch], who), { class: "link", "aria-label": `${text}: ${what}` });

/** Asks which set. `path` and `body` say which works. */
export async function gather(count, path, body) {
  const names = Object.keys(await get("sets").catch(() => ({})));
  const name = h("input", { name: "name", required: true, list: "sets", autocomplete: "off", maxlength: 200, "aria-label": "Name of the set" });
  const known = h("datalist", { id: "sets" }, names.map((value) => h("option", { value })));
  const answer = await ask(`Add ${counted(count, "work")} to a set`, "Name a new set, or one that exists.", "Add", name, known);
  return answer && decide(path, { ...body, ...answer }, `Added to ${answer.name}.`);
}

/** Buttons that rename and remove a label or a set. `then` is given the new name, or null. */
export function renaming(path, name, shownName, loss, then) {
  async function rename() {
    const to = h("input", { name: "to", required: true, defaultValue: shownName, "aria-label": "New name" });
    const answer = await ask(`Rename ${shownName}`, "A name that exists merges the two.", "Rename", to);
    if (answer && (await decide(path, { name, ...answer }, `Renamed to ${answer.to}.`))) then?.(answer.to.trim());
  }
  async function remove() {
    if ((await ask(`Remove ${shownName}?`, loss, "Remove")) && (await decide(path, { name, to: null }, `Removed ${shownName}.`))) then?.(null);
  }
  return Object.entries({ Rename: rename, Remove: remove }).map(([verb, act]) => button(verb, act, { class: "link", "aria-label": `${verb} ${shownName}` }));
}
