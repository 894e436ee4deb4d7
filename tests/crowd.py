"""Many visitors at once, who browse, search and now and then decide, on any collection that has labels."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import NamedTuple

import httpx2

CLIENTS = 32
TIMEOUT_SECONDS = 120  # seconds


class Visit(NamedTuple):
    method: str
    path: str
    seconds: float
    error: str | None


@contextmanager
def crowding(api):
    """Yields the list of visits, which grows until the block ends."""
    visits, over = [], threading.Event()
    with ThreadPoolExecutor(CLIENTS) as threads:
        visitors = [threads.submit(Visitor(api, seed, visits).stay, over) for seed in range(CLIENTS)]
        try:
            yield visits
        finally:
            over.set()
    for visitor in visitors:
        visitor.result()


class Visitor:
    def __init__(self, api, seed, visits):
        # Plain HTTP, so no certificates need be loaded for each client.
        self.client = httpx2.Client(base_url=api, timeout=TIMEOUT_SECONDS, trust_env=False, verify=False)
        self.chance, self.visits = random.Random(seed), visits

    def stay(self, over):
        with self.client:
            facets = [facet["field"] for facet in self.ask("/collection").json()["facets"]][:8]
            labels = [f"{one['column']}={one['label']}" for one in self.ask("/labels").json()]
            works = [hit["id"] for hit in self.ask("/search", limit=200).json()["hits"]]
            while not over.is_set():
                with suppress(httpx2.HTTPError):  # it is among the visits
                    self.act(facets, self.chance.choice(labels), self.chance.choice(works))

    def act(self, facets, label, work):
        ask, page = self.ask, {"facet": facets, "histogram": True}
        weighted = [
            (30, lambda: ask(f"/pictures/{work}/thumbnail")),
            (12, lambda: ask("/search", where=label, **page)),
            (12, lambda: ask("/search", like=work, **page)),
            (10, lambda: ask("/search", q=label.partition("=")[2], **page)),
            (4, lambda: ask("/search", colour=self.chance.randbytes(3).hex(), **page)),
            (
                4,
                lambda: ask("/search", where="date=1500..1650", sort="date", offset=self.chance.randrange(200), **page),
            ),
            (10, lambda: ask(f"/works/{work}")),
            (4, lambda: ask(f"/works/{work}/neighbours")),
            (3, lambda: ask(f"/pictures/{work}/image")),
            (5, lambda: ask("/progress")),
            (2, lambda: ask("/suggestions", label=label)),
            (1, lambda: ask("/labels")),
            (1, lambda: ask("/export", where=f"id={work}")),
            (2, lambda: self.decide(label, work)),
        ]
        weights, actions = zip(*weighted, strict=True)
        self.chance.choices(actions, weights)[0]()

    def decide(self, label, work):
        decided = self.ask("/decisions", {"label": label, "confirm": [work]})
        if self.chance.random() < 0.5:
            self.ask("/decisions/undo", decided.json())

    def ask(self, path, body=None, **parameters):
        method, start, error = "POST" if body else "GET", time.perf_counter(), None
        try:
            return self.client.request(method, path, params=parameters, json=body).raise_for_status()
        except httpx2.HTTPError as failure:
            error = f"{method} {path}: {failure.response.text if hasattr(failure, 'response') else repr(failure)}"
            raise
        finally:
            self.visits.append(Visit(method, path, time.perf_counter() - start, error))
