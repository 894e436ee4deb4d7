// Asking how a plate should look, and fetching it.

import { address } from "./api.js";
import { ask, button, counted, h, toast } from "./dom.js";

const MAX_PICTURES = 100;

async function make(works) {
  const labelled = (text, control) => h("p", {}, h("label", {}, text, control));
  const fields = [
    labelled("Caption", h("input", { name: "caption", defaultValue: "{number}. {maker}, {title}, {date}" })),
    labelled("Format ", h("select", { name: "format" }, h("option", { value: "pdf" }, "PDF"), h("option", { value: "png" }, "PNG"))),
    labelled(h("input", { type: "checkbox", name: "aligned", value: "true" }), " Aligned, and the same way round"),
  ];
  const cut = works.length > MAX_PICTURES && `It will hold the first ${MAX_PICTURES}.`;
  const how = await ask(`A plate of ${counted(works.length, "picture")}`, cut, "Make it", fields);
  if (!how) return;
  toast("Drawing the plate…");
  const answer = await fetch(address("/api/plate", { ...how, work: works.slice(0, MAX_PICTURES) })).catch(() => null);
  if (!answer?.ok) return toast((await answer?.json().catch(() => null))?.error ?? "The plate could not be drawn. Try again.");
  const href = URL.createObjectURL(await answer.blob());
  Object.assign(document.createElement("a"), { href, download: `plate.${how.format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  toast("The plate is among your downloads.");
}

export const plateButton = (works) => button("Make a plate…", () => make(works), { class: "link" });
