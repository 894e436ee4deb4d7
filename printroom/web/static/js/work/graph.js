// A work among its neighbours, as in Figure 4 of Carneiro's paper: nearer is more alike.

import { h, svg } from "../dom.js";
import { thumbnailOf, titleOf, workAddress } from "../works.js";

export function graph({ nodes, edges }) {
  if (nodes.length < 2) return h("p", { class: "note" }, "Index more pictures, and its neighbours will appear here.");
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const lines = edges.map(({ from, to, shared }) => {
    const [first, second] = [byId.get(from), byId.get(to)];
    const ends = { x1: first.x, y1: first.y, x2: second.x, y2: second.y };
    return svg("line", { ...ends, class: shared.length ? "shared" : "" }, svg("title", {}, shared.join(", ")));
  });
  const pictures = nodes.map((node, at) => {
    const style = { left: `${100 * node.x}%`, top: `${100 * node.y}%` };
    return h("a", { href: workAddress(node.id), class: at ? "" : "centre", title: titleOf(node), style }, thumbnailOf(node));
  });
  return [
    h("p", { class: "note" }, "Nearer pictures are more alike. A solid line joins works that share a label."),
    h("div", { class: "graph" }, svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, lines), pictures),
  ];
}
