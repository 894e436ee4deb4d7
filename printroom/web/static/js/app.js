// Starts the page, and shows the view that the address names.

import { collection, get, progress, turns, upload } from "./api.js";
import { counted, failure, fill, h, isTyping, number, toast } from "./dom.js";
import { go, route } from "./router.js";
import { currentQuery, searchAddress } from "./search/query.js";
import { search } from "./search/view.js";

// A view has `element` and `show()`, and may have `leave()`, `changed()` and `takePicture(id)`.
// Only the collection's own is fetched for the first screen.
const VIEWS = { works: "./work/view.js", sources: "./sources/view.js", review: "./review.js", pages: "./page.js", iconclass: "./iconclass.js" };
const [main, words, file, banner] = ["view", "words", "file", "progress"].map((id) => document.getElementById(id));
const takeTurn = turns();
let view;

async function show() {
  const [isLatest, module] = [takeTurn(), VIEWS[location.pathname.split("/")[1]]];
  const next = module ? (await import(module)).view : search;
  if (!isLatest()) return;
  const arriving = next !== view;
  if (arriving) {
    view?.leave?.();
    fill(main, next.element);
    scrollTo(0, 0);
    if (view && document.activeElement !== words) main.focus({ preventScroll: true });
    view = next;
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
  words.value = currentQuery().q;
  view.show(arriving);
}

async function takePicture(picture) {
  try {
    const { id } = await upload(picture);
    (view?.takePicture ? view : search).takePicture(id);
  } catch (error) {
    toast(error.message);
  }
}

function listen() {
  document.getElementById("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    go(searchAddress({ ...currentQuery(), q: words.value.trim() }));
  });
  document.getElementById("choose").addEventListener("click", () => file.click());
  document.getElementById("theme").addEventListener("click", () => {
    const isDark = (localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
    document.documentElement.style.colorScheme = localStorage.theme = isDark ? "light" : "dark";
  });
  file.addEventListener("change", () => {
    if (file.files[0]) takePicture(file.files[0]);
    file.value = "";
  });
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
  });
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
  for (const [name, source] of [["drop", "dataTransfer"], ["paste", "clipboardData"]]) {
    addEventListener(name, (event) => {
      document.body.classList.remove("dropping");
      if (!event[source].files[0]) return;
      event.preventDefault();
      takePicture(event[source].files[0]);
    });
  }
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || isTyping(event)) return;
    event.preventDefault();
    words.select();
  });
}

function showProgress({ indexing, stage, done, total, works, error }) {
  banner.hidden = !indexing && !error;
  banner.className = error ? "trouble" : "";
  const share = !total ? "" : stage.startsWith("Downloading") ? "" : `: ${number(done)} of ${number(total)}`;
  const bar = h("progress", total ? { value: done, max: total } : {});
  fill(banner, error ?? [bar, `${stage ?? "Indexing"}${share}. `, works && `You can search ${counted(works, "work")} already.`]);
}

async function watch() {
  try {
    const now = await get("progress");
    const changed = ["revision", "indexing", "updating"].some((name) => now[name] !== progress[name]);
    if (progress.indexing && !now.indexing && now.summary) toast(now.summary);
    if (changed) Object.assign(collection, await get("collection"));
    showProgress(Object.assign(progress, now));
    if (changed) view?.changed?.();
  } catch (error) {
    showProgress({ error: error.message });
  }
  setTimeout(watch, 1000);
}

document.documentElement.style.colorScheme = localStorage.theme ?? "";
try {
  const [described, now] = await Promise.all([get("collection"), get("progress")]);
  Object.assign(collection, described);
  showProgress(Object.assign(progress, now));
  listen();
  route(show);
  setTimeout(watch, 1000);
} catch (error) {
  fill(main, failure(error, () => location.reload()));
}
