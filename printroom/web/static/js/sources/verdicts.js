// The verdicts on a work or a photograph, from either side of each pair.

import { address, isUpload, thumbnail } from "../api.js";
import { use } from "../data.js";
import { undoButton } from "../deciding.js";
import { h, link, section, when } from "../dom.js";
import { titleOf, workAddress } from "../works.js";

export const RELATIONS = { "same-plate": "Same plate", copy: "Copy", partial: "Partial", unrelated: "Unrelated" };
const AS_COPY = { "same-plate": "Same plate as", copy: "Copy of", partial: "Partly taken from", unrelated: "Unrelated to" };
const AS_SOURCE = { ...AS_COPY, copy: "Copied in", partial: "Partly copied in" };

export const queryOf = (verdict) => verdict.query ?? `upload-${verdict.photograph}`;

export function verdictSection(picture) {
  const rows = use("verdicts", { picture }).value?.map((verdict) => {
    const [other, words] = verdict.source === picture ? [queryOf(verdict), AS_SOURCE] : [verdict.source, AS_COPY];
    const work = !isUpload(other) && use(`works/${other}`, {}, true).value;
    const [name, href] = isUpload(other) ? [verdict.file ?? "a photograph", address("/sources", { picture: other })] : [work ? titleOf(work) : "a work", workAddress(other)];
    const signed = h("small", {}, [verdict.who, when(verdict.made)].filter(Boolean).join(", "));
    const told = [h("p", {}, `${words[verdict.relation]} `, link(name, href)), h("p", { class: "written" }, verdict.note), h("p", { class: "tags" }, signed, undoButton(verdict, `verdict on ${name}`))];
    return h("li", { key: verdict.batch }, h("div", {}, told), h("span", { class: "strip" }, h("img", { src: thumbnail(other), alt: "" })));
  });
  return rows?.length && section("Verdicts", h("ul", { class: "rows verdicts" }, rows));
}
