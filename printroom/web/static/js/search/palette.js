// Choosing colours to rank by, each of which can then be given a place and a share.

import { button, choice, h } from "../dom.js";
import { amend, currentQuery, without } from "./query.js";

const PIGMENTS = {
  vermilion: "b52e24", pink: "e0a0a5", orange: "d9772f", ochre: "c0913f", yellow: "e3c53a", green: "4d7d45", turquoise: "4f9a94",
  "sky blue": "8fb2d4", blue: "35599c", violet: "6f5490", brown: "6b4526", black: "111111", white: "f5f3ee",
};
const PLACES = { "": "Anywhere", top: "At the top", bottom: "At the bottom", left: "On the left", right: "On the right", centre: "In the centre" };
const SHARES = { "": "Any amount", 10: "A tenth", 25: "A quarter", 50: "Half", 75: "Three quarters" };

function add(digits) {
  amend({ colour: [...without(currentQuery().colour, digits), digits], sort: "" });
}

export function palette() {
  const pigments = Object.entries(PIGMENTS).map(([name, digits]) =>
    button("", () => add(digits), { title: name, "aria-label": `Add ${name}`, style: { background: `#${digits}` } }),
  );
  const own = h("input", { type: "color", defaultValue: "#8a8a88", title: "Any colour", "aria-label": "Any colour", onchange: ({ target }) => add(target.value.slice(1)) });
  return h(
    "details",
    { key: "palette", class: "facet", open: true },
    h("summary", { class: "rubric" }, "Rank by colour"),
    h("div", { class: "pigments" }, pigments, own),
  );
}

export function colourChip(text, at, all) {
  const [, colour, share = "", place = ""] = text.match(/^#?([^:@]*)(?::([^@%]*)%?)?(?:@(.*))?/);
  const isDigits = /^([0-9a-f]{3}){1,2}$/i.test(colour);
  const name = Object.keys(PIGMENTS).find((one) => PIGMENTS[one] === colour) ?? (isDigits ? `#${colour}` : colour);
  const change = (amount, where) => amend({ colour: all.with(at, colour + (amount && `:${amount}`) + (where && `@${where}`)) });
  return h(
    "span",
    { class: "chip wish" },
    h("span", { class: "swatch", style: { background: isDigits ? `#${colour}` : colour.replace(/[^a-z]/g, "") } }),
    name,
    choice(`Where ${name} lies`, { [place]: place, ...PLACES }, place, (where) => change(share, where)),
    choice(`How much ${name}`, { [share]: `${share}%`, ...SHARES }, share, (amount) => change(amount, place)),
    button("×", () => amend({ colour: all.toSpliced(at, 1) }), { class: "plain cross", "aria-label": `Remove colour ${name}` }),
  );
}
