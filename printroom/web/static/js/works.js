// How a work is named and pictured, wherever it appears.

import { collection, thumbnail } from "./api.js";
import { h } from "./dom.js";

const inRole = (work, role) => work.catalogue[collection.roles[role]];

export const baseName = (path) => path.split(/[\\/]/).pop();
export const titleOf = (work) =>
  (inRole(work, "title") ?? baseName(work.file).replace(/\.\w+$/, "")) + (work.page ? `, page ${work.page}` : "");
export const bylineOf = (work) => [inRole(work, "maker"), inRole(work, "date")].filter(Boolean).join(", ");
export const workAddress = (id) => `/works/${id}`;

export const thumbnailOf = (work) =>
  h("img", { src: thumbnail(work.id), alt: titleOf(work), loading: "lazy", decoding: "async", draggable: "false" });

/** One cell of a grid whose rows are filled from edge to edge, with every picture whole. */
export function tile(work, attributes, ...children) {
  const shape = Math.min(Math.max(work.width / work.height, 0.5), 3);
  return h("li", { class: "tile", style: { "--shape": shape }, ...attributes }, children);
}

export const captionOf = (work, ...more) =>
  h("div", { class: "caption" }, h("span", { class: "title" }, titleOf(work)), h("span", {}, bylineOf(work)), more);

export const linkedTile = (work, ...more) =>
  tile(work, {}, h("a", { href: workAddress(work.id), title: titleOf(work) }, thumbnailOf(work)), captionOf(work), more);

/** A row of small pictures that lead to their works. */
export const strip = (ids, alt) =>
  h(
    "span",
    { class: "strip" },
    ids.map((id) => h("a", { href: workAddress(id) }, h("img", { src: thumbnail(id), alt, loading: "lazy" }))),
  );
