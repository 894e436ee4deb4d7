// Choosing colours to rank by, each with a place and a share if wanted.

import { button, choice, h } from "../dom.js";
import { amend, currentQuery, without } from "./query.js";

const PIGMENTS = {
  vermilion: "b52e24", pink: "e0a0a5", orange: "d9772f", ochre: "c0913f", yellow: "e3c53a", green: "4d7d45", turquoise: "4f9a94",
  "sky blue": "8fb2d4", blue: "35599c", violet: "6f5490", brown: "6b4526", black: "111111", white: "f5f3ee",
};
const PLACES = { "": "Anywhere", top: "At the top", bottom: "At the bottom", left: "On the left", right: "On the right", centre: "In the centre" };
const SHARES = { "": "Any amount", 10: "A tenth", 25: "A quarter", 50: "Half", 75: "Three quarters" };
const next = { place: "", share: "" };

function add(digits) {
  const wish = digits + (next.share && `:${next.share}`) + (next.place && `@${next.place}`);
  amend({ colour: [...without(currentQuery().colour, wish), wish], sort: "" });
}

export function palette() {
  const pigments = Object.entries(PIGMENTS).map(([name, digits]) =>
    button("", () => add(digits), { title: name, "aria-label": `Add ${name}`, "data-key": digits, style: { background: `#${digits}` } }),
  );
  const own = h("input", { type: "color", value: "#8a8a88", title: "Any colour", "aria-label": "Any colour", onchange: () => add(own.value.slice(1)) });
  const wishes = [
    choice("Where the next colour lies", PLACES, next.place, (place) => (next.place = place)),
    choice("How much of it", SHARES, next.share, (share) => (next.share = share)),
  ];
  return h(
    "details",
    { class: "facet", open: true },
    h("summary", { class: "rubric" }, "Rank by colour"),
    h("div", { class: "wishes" }, wishes),
    h("div", { class: "pigments" }, pigments, own),
  );
}
