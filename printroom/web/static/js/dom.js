// Views describe their elements and Preact changes what differs, so typing, focus and open lists are left alone.
// Elements are only ever built from nodes and text, so nothing in a catalogue can become markup.

import { h as describe, render } from "../vendor/preact-11.3.0.js";

const kept = (child) => (Array.isArray(child) ? child.map(kept) : child || null);

export const h = (tag, attributes = {}, ...children) => describe(tag, attributes, ...children.map(kept));
export const fill = (element, ...children) => render(children.map(kept), element);

/** A real element, for the viewers, which move too often to be redrawn. */
export function create(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat());
  return element;
}

export const framed = ({ element }) =>
  h("div", { class: "frame", ref: (frame) => void (frame && frame.firstChild !== element && frame.replaceChildren(element)) });

export const button = (text, onclick, attributes = {}) => h("button", { type: "button", onclick, ...attributes }, text);
export const link = (text, href, attributes = {}) => h("a", { href, ...attributes }, text);
export const note = (...text) => h("p", { class: "note" }, text);

/** An input that takes a new `value` only when that has changed, and never while the reader is typing in it. */
export function field({ value = "", ...attributes }) {
  function ref(input) {
    if (!input || input.defaultValue === `${value}`) return;
    const isInUse = input === document.activeElement && input.value !== input.defaultValue;
    input.defaultValue = value;
    if (!isInUse) input.value = value;
  }
  return h("input", { ...attributes, ref });
}

/** `act` is given the fields by name. If it returns something, the form is cleared. */
export function form(act, attributes, ...children) {
  async function onsubmit(event) {
    event.preventDefault();
    if (await act(Object.fromEntries(new FormData(event.target)))) event.target.reset();
  }
  return h("form", { class: "actions", ...attributes, onsubmit }, ...children);
}

/** The attributes that make a shape in a drawing work as a button. */
export const pressable = (label, act) => ({
  role: "button",
  tabindex: 0,
  "aria-label": label,
  onclick: act,
  onkeydown(event) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  },
});

export function choice(label, options, chosen, act) {
  const items = Object.entries(options).map(([value, text]) => h("option", { value }, text));
  return h("select", { "aria-label": label, value: chosen, onchange: (event) => act(event.target.value) }, items);
}

export const state = (heading, advice, ...actions) =>
  h("div", { class: "state" }, h("h2", {}, heading), h("p", {}, advice), h("div", { class: "actions" }, actions));

export const waiting = (text) => h("p", { class: "state waiting", role: "status" }, text);
export const section = (heading, ...children) => h("section", { key: heading }, h("h2", { class: "rubric" }, heading), ...children);

let toastTimer;
export function toast(text, action) {
  const element = document.getElementById("toast");
  fill(element, text, action);
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 8000);
}

/** Returns it. It goes when it is closed, or when the address changes. */
export function openDialog(attributes) {
  const dialog = document.body.appendChild(create("dialog", attributes));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
  return dialog;
}

/** The fields of the answer by name, or null if the reader thinks better of it. */
export function ask(question, text, verb, ...fields) {
  const dialog = openDialog({ class: "question", "aria-label": question });
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(null));
    const actions = h("div", { class: "actions" }, button("Cancel", () => dialog.close()), h("button", { class: "primary" }, verb));
    fill(dialog, form((answer) => (resolve(answer), dialog.close()), { class: null }, h("h2", {}, question), text && h("p", {}, text), fields, actions));
    dialog.querySelector("input, button").focus();
  });
}

export const number = (count) => count.toLocaleString("en-GB");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const when = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const isTyping = (event) => event.target.matches("input:not([type=checkbox], [type=range]), textarea, select, dialog *");
