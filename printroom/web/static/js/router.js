// The address holds the whole state of a view, so links, reloading and Back all work.

let show;

export function go(url) {
  if (url !== location.pathname + location.search) history.pushState(null, "", url);
  show();
}

export function route(onchange) {
  show = onchange;
  history.scrollRestoration = "manual";
  addEventListener("popstate", show);
  addEventListener("click", (event) => {
    const target = event.target.closest?.("a[href]")?.getAttribute("href");
    const plain = !(event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
    if (!plain || !target?.startsWith("/") || target.startsWith("/api/")) return;
    event.preventDefault();
    go(target);
  });
  show();
}
