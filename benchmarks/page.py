"""How long the page keeps a reader waiting: `python -m benchmarks.page COLLECTION`."""

import shutil
import sys
import time
from statistics import median

from playwright.sync_api import sync_playwright

from tests.serving import serving

ROUNDS = 7
PICTURES_IN_VIEW = """async () => {
    while (document.querySelector(".search")?.ariaBusy !== "false") await new Promise(requestAnimationFrame);
    const pictures = [...document.querySelectorAll(".tile img")];
    const inView = pictures.filter((picture) => picture.getBoundingClientRect().top < innerHeight);
    const listed = performance.now();
    await Promise.all(inView.map((picture) => picture.decode()));
    return [listed, performance.now()];
}"""
CLICK = """(nth) => {
    const start = performance.now();
    document.querySelectorAll(".facet input[type=checkbox]")[nth].click();
    return start;
}"""


def main(collection: str) -> None:
    first, clicks = [], []
    with serving(collection) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for nth in range(ROUNDS):
            page = browser.new_page(viewport={"width": 1440, "height": 900})  # with an empty cache
            time.sleep(1)
            page.goto(url, wait_until="commit")
            first.append(page.evaluate(PICTURES_IN_VIEW))
            time.sleep(1)
            start = page.evaluate(CLICK, nth)
            clicks.append([moment - start for moment in page.evaluate(PICTURES_IN_VIEW)])
            page.close()
    for name, times in (("First screen", first), ("Facet click", clicks)):
        listed, pictured = map(median, zip(*times, strict=True))
        print(f"{name}: counts and captions {listed:.0f} ms, every picture in view {pictured:.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
