// A work's palette, and its harmony drawn on the wheel.

import { h, percent, section } from "../dom.js";
import { filterAddress } from "../search/query.js";
import { hueNames, pointOf, sector, wheel } from "../wheel.js";

const ATTRIBUTES = ["harmony", "hues", "temperature", "lightness", "saturation", "clarity", "contrasts", "paper"];

export function colourSection(colour) {
  if (!colour.palette) return null;
  const palette = colour.palette.map(({ hex, share }) =>
    h("span", { style: { background: hex, "flex-grow": share }, title: `${hex}, ${percent(share)}` }),
  );
  const rows = ATTRIBUTES.map((name) => {
    const values = [colour[name] ?? []].flat();
    const links = values.map((value, at) => [at && ", ", h("a", { href: filterAddress(`colour.${name}`, value) }, value)]);
    const fit = name === "harmony" && colour.fit < 1 && h("small", {}, ` fits ${percent(colour.fit)}`);
    return values.length && [h("dt", {}, name), h("dd", {}, links, fit)];
  });
  return section(
    "Colour",
    h("div", { class: "palette", role: "img", "aria-label": "Palette" }, palette),
    h("div", { class: "harmony" }, harmonyWheel(colour), h("dl", {}, rows)),
  );
}

function harmonyWheel({ hues, hue_shares: shares, harmony }) {
  const most = Math.max(...Object.values(shares));
  const sectors = hueNames().map((hue) => {
    const tip = `${hue}: ${percent(shares[hue] ?? 0)}`;
    const reach = shares[hue] && sector(hue, 35, 38 + 13 * Math.sqrt(shares[hue] / most), {}, tip);
    return [sector(hue, 35, 38, { class: "faint" }, tip), reach];
  });
  const points = hueNames().filter((hue) => hues.includes(hue)).map((hue) => pointOf(hue, 30));
  const figure = h("polygon", { class: "figure", points: (points.length === 1 ? [...points, [0, 0]] : points).join(" ") });
  return wheel(`${harmony} harmony`, sectors, figure, points.map(([cx, cy]) => h("circle", { class: "vertex", cx, cy, r: 2.2 })));
}
