// Elements are only ever built here, from nodes and text, so nothing in a catalogue can become markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Fills an element anew, and gives the focus back to the control with the same data-key. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export const button = (text, onclick, attributes = {}) => h("button", { type: "button", onclick, ...attributes }, text);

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
  const onchange = (event) => act(event.target.value);
  const items = Object.entries(options).map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", { "aria-label": label, "data-key": label, onchange }, items);
}

export const state = (heading, advice, ...actions) =>
  h("div", { class: "state" }, h("h2", {}, heading), h("p", {}, advice), h("div", { class: "actions" }, actions));

export const waiting = (text) => h("p", { class: "state waiting", role: "status" }, text);

export const failure = (error, retry, ...others) =>
  state("That did not work", error.message, button("Try again", retry), others);

export const section = (heading, ...children) => h("section", {}, h("h2", { class: "rubric" }, heading), children);

let toastTimer;
export function toast(text) {
  const element = fill(document.getElementById("toast"), text);
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 6000);
}

export const number = (count) => count.toLocaleString("en-GB");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const isTyping = (event) => event.target.matches("input:not([type=checkbox], [type=range]), textarea, select");
