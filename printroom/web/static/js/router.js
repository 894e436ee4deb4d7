// The address holds the whole state of a view, and the history's entry the reader's place in it.

let [show, timer, wanted] = [];

export const asked = () => Object.fromEntries(new URLSearchParams(location.search));
export const remembered = () => history.state ?? {};
export const remember = (facts) => history.replaceState({ ...remembered(), ...facts }, "");

function keepPlace() {
  clearTimeout(timer);
  if (!wanted) remember({ scroll: scrollY, focus: document.activeElement.id });
}

export function go(url, { replace = false } = {}) {
  keepPlace();
  const isSame = url === location.pathname + location.search;
  if (!isSame) history[replace ? "replaceState" : "pushState"](null, "", url);
  wanted = null;
  show(false);
  if (!isSame && !replace) scrollTo(0, 0);
}

/** After each drawing, until all has come that the place may lie in. */
export function returnToPlace(isWhole) {
  if (!wanted) return;
  scrollTo(0, wanted.scroll ?? 0);
  document.getElementById(wanted.focus)?.focus({ preventScroll: true });
  if (isWhole) wanted = null;
}

export function route(onchange) {
  show = onchange;
  history.scrollRestoration = "manual";
  function comeBack() {
    clearTimeout(timer);
    wanted = remembered();
    show(true);
  }
  addEventListener("popstate", comeBack);
  addEventListener("beforeunload", keepPlace);
  addEventListener("scroll", () => (clearTimeout(timer), (timer = setTimeout(keepPlace, 150))));
  for (const name of ["wheel", "pointerdown", "keydown"]) addEventListener(name, () => (wanted = null), { passive: true });
  addEventListener("click", (event) => {
    const target = event.target.closest?.("a[href]")?.getAttribute("href");
    const plain = !(event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
    if (!plain || !/^(#|\/(?!api\/))/.test(target ?? "")) return;
    event.preventDefault();
    if (target.startsWith("#")) document.querySelector(target)?.focus();
    else go(target);
  });
  comeBack();
}
