// Itten's wheel of twelve hues, with yellow at the top as he drew it.

import { collection } from "./api.js";
import { h } from "./dom.js";

const STEP = Math.PI / 6;

export const hueNames = () => Object.keys(collection.hues);

/** The point at a distance from the centre, in a hue's direction or `offset` steps beside it. */
export function pointOf(hue, radius, offset = 0) {
  const angle = (hueNames().indexOf(hue) - hueNames().indexOf("yellow") + offset) * -STEP;
  return [radius * Math.sin(angle), -radius * Math.cos(angle)].map((length) => length.toFixed(2));
}

export function sector(hue, inner, outer, attributes, tip) {
  const [a, b, c, d] = [[outer, 0.47], [outer, -0.47], [inner, -0.47], [inner, 0.47]].map((at) => pointOf(hue, ...at));
  const outline = `M${a}A${outer},${outer} 0 0 1 ${b}L${c}A${inner},${inner} 0 0 0 ${d}Z`;
  return h("path", { d: outline, fill: collection.hues[hue], ...attributes }, h("title", {}, tip));
}

export const wheel = (label, ...shapes) =>
  h("svg", { class: "wheel", viewBox: "-52 -52 104 104", role: "group", "aria-label": label }, shapes);
