// A work's labels, predictions and rejections, each of which can be decided where it stands.

import { collection } from "../api.js";
import { use } from "../data.js";
import { decide, judge } from "../deciding.js";
import { button, form, h, link, note, percent, section } from "../dom.js";
import { filterAddress } from "../search/query.js";
import { strip } from "../works.js";

const pairsOf = (byColumn) => Object.entries(byColumn).flatMap(([column, labels]) => labels.map((label) => [column, label]));
const VERBS = { confirm: ["Confirm", "Confirmed"], reject: ["Reject", "Rejected"] };

export const named = (work, column, value) => [value, work.iconclass?.[column]?.[value]?.text.en].filter(Boolean).join(" ");

export function labelSections(work) {
  const canDecide = !collection.read_only;
  function row(column, label, tag, verdicts, more) {
    const act = (verdict) => () => judge(`${column}=${label}`, verdict, [work.id], `${VERBS[verdict][1]} ${label}.`);
    const buttons = verdicts.map((verdict) => button(VERBS[verdict][0], act(verdict), { class: "link", "aria-label": `${VERBS[verdict][0]} ${label}` }));
    return h("li", { key: `${column}=${label}` }, h("span", { class: "tags" }, tag, canDecide && buttons), more);
  }
  const tag = (column, label, kind, more) => link([named(work, column, label), more], filterAddress(`either.${column}`, label), { class: kind, title: column });
  const known = pairsOf(work.labels).map(([column, label]) => row(column, label, tag(column, label, "tag"), ["reject"]));
  const rejected = pairsOf(work.rejected).map(([column, label]) => row(column, label, h("span", { class: "note" }, `Not ${label}`), ["confirm"]));
  const predicted = pairsOf(work.predicted).map(([column, label]) => {
    const scored = tag(column, label, "tag predicted", h("small", {}, percent(work.scores[column]?.[label] ?? 0)));
    return row(column, label, scored, ["confirm", "reject"], strip(work.support[column][label], `A work labelled ${label}`));
  });
  const about = note("Not catalogued. Beside each are the labelled works that most support it.");
  return [
    (known.length || canDecide) && section("Labels", h("ul", { class: "rows" }, known, canDecide && rejected), canDecide && labelForm(work)),
    predicted.length && section("Predicted", about, h("ul", { class: "rows predictions" }, predicted)),
  ];
}

function labelForm(work) {
  const labels = use("labels").value ?? [];
  async function add({ label }) {
    const isKnown = labels.some((one) => [one.label, `${one.column}=${one.label}`].some((name) => name.toLowerCase() === label.trim().toLowerCase()));
    const made = !isKnown && (await decide("labels", { label }));
    return (isKnown || made) && judge(made ? `${made.column}=${made.label}` : label, "confirm", [work.id], `Confirmed ${label}.`);
  }
  const options = labels.map((one) => h("option", { value: collection.label_columns.length > 1 ? `${one.column}=${one.label}` : one.label }));
  const input = h("input", { name: "label", required: true, list: "labels", autocomplete: "off", "aria-label": "A label to add", placeholder: "A label, old or new" });
  return form(add, {}, input, h("datalist", { id: "labels" }, options), h("button", {}, "Add label"));
}
