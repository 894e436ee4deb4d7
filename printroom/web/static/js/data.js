// What the views show. They ask for it as they draw, and are drawn again when it comes or changes.

import { address, get } from "./api.js";
import { button, link, state, waiting } from "./dom.js";

const MAX_KEPT = 300;
const LONGEST_PRESS = 700; // milliseconds
const entries = new Map();
let [draw, press, isDue, version, ownVersion, pending] = [null, null, false, 0, 0, 0];

export const drawWith = (how) => (draw = how);
export const isLoading = () => pending > 0;

/** It waits while a button is held down, so that nothing moves from under a click. */
export function redraw() {
  isDue = Boolean(press);
  if (!isDue) draw();
}

function release(delay) {
  clearTimeout(press);
  press = setTimeout(() => ((press = null), isDue && redraw()), delay);
}
addEventListener("pointerdown", () => release(LONGEST_PRESS), true);
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => release(0), true);

/** The answer's `value` or `error`, if it has come. One that is `still` changes only after the reader's own decisions. */
export function use(path, parameters, still = false) {
  const key = address(path, parameters);
  const entry = entries.get(key) ?? { version: -1 };
  entries.delete(key);
  entries.set(key, entry);
  if (entries.size > MAX_KEPT) entries.delete(entries.keys().next().value);
  if (!entry.isAsked && entry.version < (still ? ownVersion : version)) {
    [entry.version, entry.isAsked] = [version, true];
    pending++;
    get(path, parameters)
      .then((value) => ({ value, error: null }), (error) => ({ value: error.status === 404 ? null : entry.value, error }))
      .then((outcome) => (Object.assign(entry, outcome, { isAsked: false }), pending--, redraw()));
  }
  return entry;
}

export function refresh(isOwn = true) {
  version++;
  if (isOwn) ownVersion = version;
  redraw();
}

/** A failure is not remembered from one visit to the next. */
export const forgetErrors = () => entries.forEach((entry, key) => entry.error && entries.delete(key));

export const failure = (error, ...others) =>
  state("That did not work", error.message, button("Try again", () => (forgetErrors(), redraw())), others);

export const shown = ({ value, error }, text, drawn, other = link("Go to the collection", "/")) =>
  value ? drawn(value) : error ? failure(error, other) : waiting(text);
