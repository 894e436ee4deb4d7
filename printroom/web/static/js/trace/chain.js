// A chain: its works in order of date, joined by arcs, and each edge in words.

import { collection, thumbnail } from "../api.js";
import { button, counted, h, link, pressable } from "../dom.js";
import { compare } from "../sources/compare.js";
import { RELATIONS } from "../sources/verdicts.js";
import { titleOf, workAddress } from "../works.js";

const [CELL, SIDE, HIGHEST] = [150, 130, 90]; // pixels
const BASES = { verdict: "by a verdict", after: "by the makers", dates: "by the dates" };

/** The strongest edges that hold it together, and all that a person has judged. */
function backbone(edges, nodeOf) {
  const roots = new Map();
  const root = (id) => (roots.has(id) ? root(roots.get(id)) : id);
  return edges.toSorted((one, other) => other.verdict - one.verdict || other.score - one.score).filter((edge) => {
    const [from, to] = [root(nodeOf(edge.source)), root(nodeOf(edge.target))];
    if (from !== to) roots.set(from, to);
    return from !== to || edge.verdict;
  });
}

export function chain({ works, edges }) {
  const byId = new Map(works.map((work) => [work.id, work]));
  const isOnePlate = works.every((work) => work.plate && work.plate === works[0].plate);
  const nodeOf = (id) => (!isOnePlate && byId.get(id).plate) || id;
  const nodes = Map.groupBy(works, (work) => nodeOf(work.id));
  const places = new Map([...nodes.keys()].map((name, at) => [name, at * CELL + SIDE / 2]));
  const between = edges.filter((edge) => nodeOf(edge.source) !== nodeOf(edge.target));
  const open = (edge) => () =>
    compare({ ...byId.get(edge.target), name: titleOf(byId.get(edge.target)), region: edge.relation === "partial" ? edge.target_region : undefined }, byId.get(edge.source));
  const told = (edge) => {
    const facts = [RELATIONS[edge.relation].toLowerCase(), edge.mirrored && "reversed", BASES[edge.basis] ?? "order unknown"];
    return `${titleOf(byId.get(edge.source))} ${edge.basis ? "→" : "–"} ${titleOf(byId.get(edge.target))}: ${facts.filter(Boolean).join(", ")}`;
  };
  const drawn = backbone(between, nodeOf);

  function arc(edge) {
    const [start, end] = [edge.source, edge.target].map((id) => places.get(nodeOf(id)));
    const [from, to] = [start + 14 * Math.sign(end - start), end - 14 * Math.sign(end - start)];
    const top = HIGHEST - Math.min(18 + Math.abs(to - from) / 7, HIGHEST - 14);
    const d = `M${from},${HIGHEST}C${from},${(4 * top - HIGHEST) / 3} ${to},${(4 * top - HIGHEST) / 3} ${to},${HIGHEST}`;
    return h(
      "g",
      { ...pressable(`${edge.mirrored ? "reversed: " : ""}${told(edge)}`, open(edge)), class: `edge ${edge.relation}` },
      h("path", { d, class: "reach" }),
      h("path", { d }),
      edge.basis && h("path", { class: "arrow", d: `M${to - 5},${HIGHEST - 9}h10l-5,9z` }),
      edge.mirrored && h("text", { x: (from + to) / 2, y: top - 3 }, "reversed"),
    );
  }

  function node([work, ...others]) {
    const shared = drawn.filter((edge) => edge.relation === "partial").flatMap((edge) => ["source", "target"].filter((end) => edge[end] === work.id).map((end) => edge[`${end}_region`]));
    const boxes = shared.map(([x, y, width, height]) => h("rect", { x, y, width, height }));
    const picture = [h("img", { src: thumbnail(work.id), alt: titleOf(work), loading: "lazy" }), h("svg", { viewBox: `0 0 ${work.width} ${work.height}`, "aria-hidden": "true" }, boxes)];
    const facts = [h("span", {}, work.catalogue[collection.roles.date] ?? "undated"), h("span", { class: "title" }, titleOf(work)), h("span", {}, others.length ? counted(others.length + 1, "impression") : work.catalogue[collection.roles.maker])];
    return h("li", {}, link(picture, workAddress(work.id)), h("div", { class: "caption" }, facts));
  }

  const rows = between.map((edge) => h("li", {}, button(told(edge), open(edge), { class: "link" })));
  return [
    h("div", { class: "chain" }, h("svg", { class: "arcs", width: nodes.size * CELL, height: HIGHEST }, drawn.map(arc)), h("ol", {}, [...nodes.values()].map(node))),
    h("details", {}, h("summary", { class: "note" }, `Compare ${counted(rows.length, "pair")}`), h("ul", {}, rows)),
  ];
}
