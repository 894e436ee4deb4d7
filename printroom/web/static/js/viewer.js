// Zooming into scans. A viewer shows layers in one frame of pixels; viewers that share a camera move together.

import { image, thumbnail } from "./api.js";
import { create } from "./dom.js";

const OVERVIEW_SIDE = 1600;
const SETTLING = 180; // milliseconds of stillness before the visible part is fetched in full detail
const STILL = 5; // pixels that a pointer may stray and still be a tap
const IDENTITY = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** From a 3 × 3 homography, in rows, to the browser's 4 × 4. */
const matrixOf = ([[a, b, c], [d, e, f], [g, i, j]]) => new DOMMatrix([a, d, 0, g, b, e, 0, i, 0, 0, 1, 0, c, f, 0, j]);

const placed = ([left, top, width, height]) =>
  Object.fromEntries(Object.entries({ left, top, width, height }).map(([name, length]) => [name, `${length}px`]));

/** The box around some points, in whole pixels and within a picture. */
function boxAround(points, { width, height }) {
  const [xs, ys] = [points.map(({ x }) => clamp(x, 0, width)), points.map(({ y }) => clamp(y, 0, height))];
  const [left, top] = [xs, ys].map((values) => Math.floor(Math.min(...values)));
  return [left, top, Math.floor(Math.max(...xs)) - left, Math.floor(Math.max(...ys)) - top];
}

export class Camera extends EventTarget {
  /** `home` is the box that fills the viewer at zoom 1. */
  constructor(frame, home = [0, 0, frame.width, frame.height]) {
    super();
    Object.assign(this, { frame, home });
    this.reset();
  }

  reset() {
    this.move(this.home[0] + this.home[2] / 2, this.home[1] + this.home[3] / 2, 1);
  }

  move(x, y, zoom) {
    Object.assign(this, { x: clamp(x, 0, this.frame.width), y: clamp(y, 0, this.frame.height), zoom });
    this.dispatchEvent(new Event("move"));
  }
}

export class Layer {
  /** `fromFrame` takes the frame's pixels to this picture's. */
  constructor(picture, alt, fromFrame = IDENTITY) {
    Object.assign(this, { picture, fromFrame: matrixOf(fromFrame) });
    const whole = placed([0, 0, picture.width, picture.height]);
    const pictures = [thumbnail(picture.id), image(picture.id, OVERVIEW_SIDE)].map((src, at) =>
      create("img", { src, alt: at ? alt : "", style: whole, draggable: "false" }),
    );
    this.element = create("div", { class: "layer", style: { transform: `scale(var(--scale, 0)) ${this.fromFrame.inverse()}` } }, pictures);
  }

  /** Lays the part within these corners of the frame over the overview, once it has come. */
  sharpen(corners, screenSide) {
    const { id, width, height } = this.picture;
    const mapped = corners.map((corner) => this.fromFrame.transformPoint(corner));
    const region = boxAround(mapped.map(({ x, y, w }) => ({ x: x / w, y: y / w })), this.picture);
    const [long, short] = [Math.max(region[2], region[3]), Math.min(region[2], region[3])];
    const side = Math.round(Math.min(screenSide, long, 4096));
    if (short < 16 || side <= (1.1 * long * OVERVIEW_SIDE) / Math.max(width, height)) return;
    const detail = create("img", { class: "detail", alt: "", style: placed(region), src: image(id, side, region) });
    this.wanted = detail;
    detail.onload = () => {
      if (this.wanted !== detail) return;
      this.element.querySelector(".detail")?.remove();
      this.element.append(detail);
    };
  }
}

export class Viewer {
  #pointers = new Map();
  #timer;

  /** With `onBox`, dragging draws a box, unless Shift is held. `onTap` may be set too. */
  constructor(camera, layers, onBox) {
    Object.assign(this, { camera, layers, onBox });
    this.stage = create("div", { class: "stage" }, layers.map((layer) => layer.element));
    const controls = [["+", "Zoom in", () => this.zoomBy(1.6)], ["−", "Zoom out", () => this.zoomBy(1 / 1.6)], ["Fit", "Fit it whole", () => camera.reset()]];
    this.element = create(
      "div",
      {
        class: onBox ? "viewer drawing" : "viewer",
        tabindex: 0,
        role: "group",
        "aria-label": "Picture. Plus and minus zoom, and the arrows move.",
        onpointerdown: (event) => this.#press(event),
        onpointermove: (event) => this.#drag(event),
        onlostpointercapture: (event) => this.#release(event),
        ondblclick: (event) => event.target.closest("button") || this.zoomBy(2, this.#pointAt(event)),
        onkeydown: (event) => this.#key(event),
        onwheel: (event) => this.#wheel(event),
      },
      this.stage,
      create("div", { class: "controls" }, controls.map(([text, label, act]) => create("button", { type: "button", onclick: act, "aria-label": label }, text))),
    );
    camera.addEventListener("move", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  get #scale() {
    const [, , width, height] = this.camera.home;
    return 0.94 * this.camera.zoom * Math.min(this.element.clientWidth / width, this.element.clientHeight / height);
  }

  get #corners() {
    const { left, top, right, bottom } = this.element.getBoundingClientRect();
    return [left, right].flatMap((clientX) => [top, bottom].map((clientY) => this.#pointAt({ clientX, clientY })));
  }

  get visibleBox() {
    return boxAround(this.#corners, this.camera.frame);
  }

  zoomBy(factor, about = this.camera) {
    const { x, y, zoom } = this.camera;
    const next = clamp(zoom * factor, 0.8, Math.max(6, (4 * zoom) / this.#scale));
    this.camera.move(about.x + ((x - about.x) * zoom) / next, about.y + ((y - about.y) * zoom) / next, next);
  }

  /** From now on dragging draws a box, or with null moves the picture. */
  drawBoxes(onBox) {
    this.onBox = onBox;
    this.element.classList.toggle("drawing", Boolean(onBox));
  }

  outline(box) {
    this.mark(box ? [box] : [], "outline");
  }

  mark(boxes, kind = "mark") {
    this.stage.querySelectorAll(`.${kind}`).forEach((old) => old.remove());
    boxes.forEach((box) => this.#place(box, kind));
  }

  #place(box, kind) {
    const [across, down] = [this.camera.frame.width, this.camera.frame.height];
    const shares = box.map((length, at) => `${(100 * length) / (at % 2 ? down : across)}%`);
    const [left, top, width, height] = shares;
    this.stage.append(create("div", { class: kind, style: { left, top, width, height } }));
  }

  #pointAt({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const [across, down] = [clientX - left - width / 2, clientY - top - height / 2];
    return { x: this.camera.x + across / this.#scale, y: this.camera.y + down / this.#scale };
  }

  // The stage is sized in screen pixels and only the layers are scaled, so that outlines stay thin.
  #draw() {
    const [{ clientWidth, clientHeight }, { x, y, frame, zoom }, scale] = [this.element, this.camera, this.#scale];
    if (!scale) return;
    const box = [clientWidth / 2 - x * scale, clientHeight / 2 - y * scale, frame.width * scale, frame.height * scale];
    Object.assign(this.stage.style, placed(box));
    this.stage.style.setProperty("--scale", scale);
    this.element.classList.toggle("zoomed", zoom > 1);
    clearTimeout(this.#timer);
    const screenSide = Math.max(clientWidth, clientHeight) * devicePixelRatio;
    const sharpen = () => this.element.isConnected && this.layers.forEach((one) => one.sharpen(this.#corners, screenSide));
    this.#timer = setTimeout(sharpen, SETTLING);
  }

  #press(event) {
    if (event.button || event.target.closest("button")) return;
    this.element.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    this.corner = this.onBox && this.#pointers.size === 1 && !event.shiftKey ? this.#pointAt(event) : null;
    [this.box, this.travelled] = [null, 0];
  }

  #drag(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    this.travelled += Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== before);
    this.#pointers.set(event.pointerId, event);
    if (other) {
      const span = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
      this.zoomBy(span(event) / span(before), this.#pointAt(other));
    } else if (this.corner) {
      this.box = boxAround([this.corner, this.#pointAt(event)], this.camera.frame);
      this.outline(this.box);
    } else {
      const [from, to, { x, y, zoom }] = [this.#pointAt(before), this.#pointAt(event), this.camera];
      this.camera.move(x + from.x - to.x, y + from.y - to.y, zoom);
    }
  }

  #release(event) {
    this.#pointers.delete(event.pointerId);
    if (this.box) this.onBox(this.box);
    else if (this.travelled < STILL) this.onTap?.(this.#pointAt(event));
    this.corner = this.box = null;
  }

  // The wheel scrolls the page until the reader has turned to the picture.
  #wheel(event) {
    if (!event.ctrlKey && !this.element.contains(document.activeElement)) return;
    event.preventDefault();
    this.zoomBy(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), this.#pointAt(event));
  }

  #key(event) {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const factor = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[event.key];
    if ((!step && !factor) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const { x, y, zoom } = this.camera;
    if (step) this.camera.move(x + (60 * step[0]) / this.#scale, y + (60 * step[1]) / this.#scale, zoom);
    else this.zoomBy(factor);
  }
}

/** A function that keeps one viewer for as long as it is given the same picture. */
export function keptViewer() {
  let [id, viewer] = [];
  return (picture, alt) => {
    if (id !== picture.id) [id, viewer] = [picture.id, new Viewer(new Camera(picture), [new Layer(picture, alt)])];
    return viewer;
  };
}
