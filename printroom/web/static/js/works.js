// How a work is named and pictured, wherever it appears.

import { collection, thumbnail } from "./api.js";
import { h } from "./dom.js";

const inRole = (work, role) => work.catalogue[collection.roles[role]];

export const baseName = (path) => path.split(/[\\/]/).pop();
export const titleOf = (work) =>
  (inRole(work, "title") ?? (baseName(work.file).replace(/\.\w+$/, "") || "Untitled")) + (work.page ? `, page ${work.page}` : "");
export const bylineOf = (work) => [inRole(work, "maker"), inRole(work, "date")].filter(Boolean).join(", ");
export const workAddress = (id) => `/works/${id}`;

export const thumbnailOf = (work, isUrgent) =>
  h("img", { loading: isUrgent ? "eager" : "lazy", fetchpriority: isUrgent ? "high" : null, src: thumbnail(work.id), alt: titleOf(work), decoding: "async", draggable: false });

/** One cell of a grid whose rows are filled from edge to edge, with every picture whole. */
export function tile(work, attributes, ...children) {
  const shape = Math.min(Math.max(work.width / work.height, 0.5), 3);
  return h("li", { key: work.id, class: "tile", style: { "--shape": shape }, ...attributes }, children);
}

export const captionOf = (work, ...more) =>
  h("div", { class: "caption" }, h("span", { class: "title" }, titleOf(work)), h("span", {}, bylineOf(work)), more);

export const pictureLink = (work, isUrgent) =>
  h("a", { id: `work-${work.id}`, href: workAddress(work.id), title: titleOf(work) }, thumbnailOf(work, isUrgent));

export const linkedTile = (work, ...more) => tile(work, {}, pictureLink(work), captionOf(work), more);

/** A row of small pictures that lead to their works. */
export const strip = (ids, alt) =>
  h(
    "span",
    { class: "strip" },
    ids.map((id) => h("a", { href: workAddress(id) }, h("img", { src: thumbnail(id), alt, loading: "lazy" }))),
  );
