// A work among its neighbours, as in Figure 4 of Carneiro's paper: nearer is more alike.

import { h } from "../dom.js";
import { thumbnailOf, titleOf, workAddress } from "../works.js";

const SIDE = 0.1;

export function graph({ nodes, edges }) {
  if (nodes.length < 2) return h("p", { class: "note" }, "Index more pictures, and its neighbours will appear here.");
  // The frame is cut to what the nodes cover, keeping the scale in which a picture is SIDE across.
  const [[left, width], [top, height]] = ["x", "y"].map((axis) => {
    const places = nodes.map((node) => node[axis]);
    return [Math.min(...places) - SIDE / 2, Math.max(...places) - Math.min(...places) + SIDE];
  });
  const share = (length, whole) => `${(100 * length) / whole}%`;
  const frame = { "aspect-ratio": width / height, "max-width": `${Math.min(70 * width, (52 * width) / height)}rem` };
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const lines = edges.map(({ from, to, shared }) => {
    const [first, second] = [byId.get(from), byId.get(to)];
    const ends = { x1: first.x, y1: first.y, x2: second.x, y2: second.y };
    return h("line", { ...ends, class: shared.length ? "shared" : "" }, h("title", {}, shared.join(", ")));
  });
  const pictures = nodes.map((node, at) => {
    const style = { left: share(node.x - left, width), top: share(node.y - top, height), width: share(SIDE, width), height: share(SIDE, height) };
    return h("a", { href: workAddress(node.id), class: at ? "" : "centre", title: titleOf(node), style }, thumbnailOf(node));
  });
  return [
    h("p", { class: "note" }, "Nearer pictures are more alike. A solid line joins works that share a label."),
    h("div", { class: "graph", style: frame }, h("svg", { viewBox: [left, top, width, height].join(" ") }, lines), pictures),
  ];
}
