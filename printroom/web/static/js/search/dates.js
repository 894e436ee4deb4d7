// The date histogram: click a bar, drag across several, or type the years.

import { counted, h, number } from "../dom.js";
import { amend, currentQuery, parseFilter } from "./query.js";

const isDate = (text) => /^(work\.)?date=/.test(text);

function setYears(from, to) {
  const where = currentQuery().where.filter((text) => !isDate(text));
  const ordered = from !== "" && to !== "" && +from > +to ? [to, from] : [from, to];
  amend({ where: from === "" && to === "" ? where : [...where, `work.date=${ordered.join("..")}`] });
}

export function dateFacet(bins, undated) {
  if (bins.length < 2) return null;
  const [from = "", to = from] = parseFilter(currentQuery().where.find(isDate) ?? "=").value.split("..");
  const most = Math.max(1, ...bins.map((bin) => bin.count));
  let pressed;
  const bars = bins.map((bin) => {
    const label = `${bin.from}–${bin.to}: ${counted(bin.count, "work")}`;
    const outside = (from !== "" && bin.to < +from) || (to !== "" && bin.from > +to);
    return h("button", {
      type: "button",
      class: outside ? "outside" : "",
      title: label,
      "aria-label": label,
      tabindex: -1, // the two fields below do the same from the keyboard
      style: { "--height": `${bin.count ? 4 + (96 * bin.count) / most : 0}%` },
      onpointerdown: () => (pressed = bin),
      onpointerup: () => pressed && setYears(Math.min(pressed.from, bin.from), Math.max(pressed.to, bin.to)),
    });
  });
  const year = (label, value, placeholder) =>
    h("input", { type: "number", "aria-label": label, "data-key": label, value, placeholder, onchange: () => setYears(first.value, last.value) });
  const [first, last] = [year("From year", from, bins[0].from), year("To year", to, bins.at(-1).to)];
  return h(
    "details",
    { class: "facet", open: true },
    h("summary", { class: "rubric" }, "Date"),
    h("div", { class: "histogram" }, bars),
    h("div", { class: "years" }, first, "to", last),
    undated && h("p", { class: "note" }, `Leaves out ${number(undated)} undated.`),
  );
}
