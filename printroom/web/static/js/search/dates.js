// The date histogram: click a bar, drag across several, or type the years.

import { counted, field, h, number } from "../dom.js";
import { amend, currentQuery, parseFilter } from "./query.js";

const isDate = (text) => /^(work\.)?date=/.test(text);

function setYears(from, to) {
  const where = currentQuery().where.filter((text) => !isDate(text));
  amend({ where: from === "" && to === "" ? where : [...where, `work.date=${from}..${to}`] });
}

/** Years that run backwards are half typed, or a slip. */
function takeYears({ target }) {
  const [first, last] = target.parentElement.querySelectorAll("input");
  const isBackwards = first.value !== "" && last.value !== "" && +first.value > +last.value;
  last.setCustomValidity(isBackwards ? "This is before the first year." : "");
  if (!isBackwards) setYears(first.value, last.value);
  else if (target === last) last.reportValidity();
}

let pressed;

export function dateFacet(bins, undated) {
  if (bins.length < 2) return null;
  const [from = "", to = from] = parseFilter(currentQuery().where.find(isDate) ?? "=").value.split("..");
  const most = Math.max(1, ...bins.map((bin) => bin.count));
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
      onpointerup: () => (pressed && setYears(Math.min(pressed.from, bin.from), Math.max(pressed.to, bin.to)), (pressed = null)),
    });
  });
  const year = (label, value, placeholder) => field({ type: "number", "aria-label": label, value, placeholder, onchange: takeYears });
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
