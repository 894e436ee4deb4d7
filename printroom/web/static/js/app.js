// Starts the page, and shows the view that the address names.

import { collection, get, progress, upload } from "./api.js";
import { drawWith, failure, forgetErrors, isLoading, redraw, refresh } from "./data.js";
import { counted, fill, h, isTyping, link, number, state, toast } from "./dom.js";
import { go, returnToPlace, route } from "./router.js";
import { currentQuery, searchAddress } from "./search/query.js";
import { view as search } from "./search/view.js";
import { recall, store } from "./storage.js";

// A view has `draw()`, and may have `arrive(isBack)`, `takePicture(id)`, and `decides` if the public has no use for it.
// Only the collection's own is fetched for the first screen.
const VIEWS = {
  works: "./work/view.js", sources: "./sources/view.js", review: "./review/view.js", iconclass: "./review/iconclass.js",
  trace: "./trace/view.js", pages: "./page.js", sets: "./sets.js", history: "./history.js", skipped: "./skipped.js",
};
const [main, words, file, banner, links] = ["view", "words", "file", "progress", "links"].map((id) => document.getElementById(id));
let [view, path, searched] = [];

async function show(isBack) {
  const { pathname } = location;
  const module = VIEWS[pathname.split("/")[1]];
  const next = module ? (await import(module).catch(() => location.reload())).view : search;
  if (pathname !== location.pathname) return;
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  if (path && path !== pathname && document.activeElement !== words) main.focus({ preventScroll: true });
  [view, path] = [next, pathname];
  // Words that are typed and not yet sent stay.
  if (isBack || searched !== currentQuery().q) words.value = searched = currentQuery().q;
  forgetErrors();
  view.arrive?.(isBack);
  redraw();
}

function draw() {
  if (path !== location.pathname) return;
  const team = collection.read_only ? {} : { Review: "/review", Sets: "/sets", History: "/history" };
  const places = Object.entries({ Collection: view === search ? "/" : searchAddress(currentQuery()), Sources: "/sources", ...team });
  fill(links, places.map(([text, href]) => link(text, href, { "aria-current": href === path && "page" })), collection.who && h("small", { class: "who" }, collection.who));
  const closed = view.decides && collection.read_only && state("This collection is served read-only", "Decisions are made on a server that was started without --read-only.");
  fill(main, h("div", { key: path }, closed || view.draw()));
  returnToPlace(!isLoading());
}

async function takePicture(picture) {
  try {
    const { id } = await upload(picture);
    await (view?.takePicture ? view : search).takePicture(id);
  } catch (error) {
    toast(error.message);
  }
}

function listen() {
  const ask = () => go(searchAddress({ ...currentQuery(), q: words.value.trim() }));
  document.getElementById("ask").addEventListener("submit", (event) => (event.preventDefault(), ask()));
  // The field's own × and Escape send an event that has no type of input.
  words.addEventListener("input", (event) => !words.value && !event.inputType && view === search && ask());
  document.getElementById("choose").addEventListener("click", () => file.click());
  document.getElementById("theme").addEventListener("click", () => {
    const isDark = (document.documentElement.style.colorScheme || (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
    document.documentElement.style.colorScheme = store("localStorage", "theme", isDark ? "light" : "dark");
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
  fill(banner, error ?? [bar, `${stage || "Indexing"}${share}. `, works && `You can search ${counted(works, "work")} already.`]);
}

async function watch() {
  try {
    const now = await get("progress");
    const changed = ["revision", "decided", "indexing", "updating"].some((name) => now[name] !== progress[name]);
    if (progress.indexing && !now.indexing && now.summary) toast(now.summary);
    if (changed) Object.assign(collection, await get("collection"));
    showProgress(Object.assign(progress, now));
    if (changed) refresh(false);
  } catch (error) {
    showProgress({ error: error.message });
  }
  setTimeout(watch, 1000);
}

document.documentElement.style.colorScheme = recall("localStorage", "theme") ?? "";
drawWith(() => location.reload());
try {
  const [described, now] = await Promise.all([get("collection"), get("progress")]).finally(() => main.replaceChildren());
  Object.assign(collection, described);
  showProgress(Object.assign(progress, now));
  drawWith(draw);
  listen();
  route(show);
  setTimeout(watch, 1000);
} catch (error) {
  fill(main, failure(error));
}
