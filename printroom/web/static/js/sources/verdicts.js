// The verdicts on a work or a photograph, from either side of each pair.

import { address, isUpload, thumbnail } from "../api.js";
import { use } from "../data.js";
import { undoButton } from "../deciding.js";
import { h, link, section, when } from "../dom.js";
import { titleOf, workAddress } from "../works.js";

export const RELATIONS = { "same-plate": "Same plate", copy: "Copy", version: "Version", "common-model": "Common model", partial: "Partial", unrelated: "Unrelated" };
const AS_COPY = { "same-plate": "Same plate as", copy: "Copy of", version: "Version of", "common-model": "Has a model in common with", partial: "Partly taken from", unrelated: "Unrelated to" };
const AS_SOURCE = { ...AS_COPY, copy: "Copied in", version: "Has a later version in", partial: "Partly copied in" };
const UNDIRECTED = { ...AS_COPY, copy: "Copy or model of", partial: "Shares a part with" };

export const queryOf = (verdict) => verdict.query ?? `upload-${verdict.photograph}`;

export function verdictSection(picture) {
  const rows = use("verdicts", { picture }).value?.map((verdict) => {
    const other = verdict.source === picture ? queryOf(verdict) : verdict.source;
    const words = verdict.direction === "unknown" ? UNDIRECTED : (verdict.source === picture) === (verdict.direction === "from-source") ? AS_SOURCE : AS_COPY;
    const work = !isUpload(other) && use(`works/${other}`, {}, true).value;
    const [name, href] = isUpload(other) ? [verdict.file ?? "a photograph", address("/sources", { picture: other })] : [work ? titleOf(work) : "a work", workAddress(other)];
    const signed = h("small", {}, [verdict.who, when(verdict.made)].filter(Boolean).join(", "));
    const told = [h("p", {}, `${words[verdict.relation]} `, link(name, href)), h("p", { class: "written" }, verdict.note), h("p", { class: "tags" }, signed, undoButton(verdict, `verdict on ${name}`))];
    return h("li", { key: verdict.batch }, h("div", {}, told), h("span", { class: "strip" }, h("img", { src: thumbnail(other), alt: "" })));
  });
  return rows?.length && section("Verdicts", h("ul", { class: "rows verdicts" }, rows));
}
