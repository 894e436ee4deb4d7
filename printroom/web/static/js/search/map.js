// The results as a map. From afar each work is a dab of its colour; nearer, it is its thumbnail.

import { collection, thumbnail } from "../api.js";
import { redraw } from "../data.js";
import { gather } from "../deciding.js";
import { button, counted, create, framed, h, note, toast } from "../dom.js";
import { go } from "../router.js";
import { Camera, Viewer } from "../viewer.js";
import { workAddress } from "../works.js";

const CELL = 100; // the frame's pixels
const MAX_PICTURES = 1000; // in view at once

let [drawn, kept] = [];

export function mapOf(laidOut) {
  const { by, method, works } = laidOut;
  const cells = JSON.stringify(works);
  if (drawn !== cells) [drawn, kept] = [cells, viewerOf(laidOut)];
  async function take(box) {
    const [left, top, width, height] = box.map((length) => length / CELL);
    const isWithin = (place, start, length) => place + 0.5 >= start && place + 0.5 <= start + length;
    const ids = works.filter(({ column, line }) => isWithin(column, left, width) && isWithin(line, top, height)).map(({ id }) => id);
    if (ids.length) await gather(ids.length, "sets", { ids });
    else toast("That area holds no work. Draw a larger one.");
    kept.outline(null);
    kept.drawBoxes(null);
    redraw();
  }
  const toggle = () => (kept.drawBoxes(kept.onBox ? null : take), redraw());
  const actions = [
    button(kept.onBox ? "Now drag on the map" : "Draw an area for a set", toggle, { "aria-pressed": Boolean(kept.onBox) }),
    button("Add those in view to a set…", () => take(kept.visibleBox)),
  ];
  const about = note(`${counted(works.length, "work")} by ${by.replace("-", " ")}, through ${method}. Zoom in, and click one to open it.`);
  return h("div", { class: "map" }, framed(kept), h("div", { class: "actions" }, !collection.read_only && actions, about));
}

function viewerOf({ columns, lines, works }) {
  const frame = { width: columns * CELL, height: lines * CELL };
  const canvas = create("canvas", { width: columns, height: lines, style: { width: `${frame.width}px`, height: `${frame.height}px` } });
  const brush = canvas.getContext("2d");
  for (const { colour, column, line } of works) {
    brush.fillStyle = colour;
    brush.fillRect(column, line, 1, 1);
  }
  const element = create("div", { class: "layer" }, canvas);
  const pictures = new Map();

  function sharpen() {
    const [left, top, width, height] = viewer.visibleBox.map((length) => length / CELL);
    const inView = works.filter(({ column, line }) => column > left - 1 && column < left + width && line > top - 1 && line < top + height);
    const wanted = new Set(inView.length > MAX_PICTURES ? [] : inView);
    for (const [work, picture] of pictures) if (!wanted.has(work) && pictures.delete(work)) picture.remove();
    for (const work of [...wanted].filter((one) => !pictures.has(one))) {
      const style = { left: `${work.column * CELL}px`, top: `${work.line * CELL}px`, width: `${CELL}px`, height: `${CELL}px` };
      const picture = create("img", { src: thumbnail(work.id), alt: "", style, hidden: "", fetchpriority: "low", onload: () => (picture.hidden = false) });
      pictures.set(work, element.appendChild(picture));
    }
  }

  const viewer = new Viewer(new Camera(frame), [{ element, sharpen }]);
  viewer.onTap = ({ x, y }) => {
    const work = works.find(({ column, line }) => column === Math.floor(x / CELL) && line === Math.floor(y / CELL));
    if (work) go(workAddress(work.id));
  };
  viewer.element.addEventListener("keydown", (event) => event.key === "Enter" && event.target === viewer.element && viewer.onTap(viewer.camera));
  viewer.element.addEventListener("pointerenter", () => document.activeElement.matches("input") || viewer.element.focus({ preventScroll: true }));
  return viewer;
}
