"""After any sequence of changes, a collection equals one made afresh from the same files and decisions."""

import os
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from elasticsearch import Elasticsearch
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from printroom import Collection, PrintroomError
from tests.drawing import MOTIFS, save, write_catalogue

EXAMPLES = int(os.environ.get("PRINTROOM_TEST_HISTORIES", "5"))
NAMES = st.sampled_from(["ship", "Ship", "angel", "lion", "boat", "dove"])
CHOICE = st.integers(0, 99)


def one_of(things, choice):
    return sorted(things)[choice % len(things)]


class History(RuleBasedStateMachine):
    def __init__(self, url):
        super().__init__()
        self.folder, self.numbers = Path(tempfile.mkdtemp()).resolve(), count()
        self.pictures, self.heading, self.cells = self.folder / "pictures", "theme", {}
        self.server = {"elasticsearch": url, "index_name": f"printroom-test-{os.urandom(4).hex()}"}
        for label in ("ship", "angel", "lion", "") * 2:
            self.add_picture(label)
        self.collection = Collection(self.folder / "collection")
        self.index(self.collection, **self.server)
        self.colleague = Collection(shutil.copytree(self.collection.folder, self.folder / "colleague"))

    def index(self, collection, **options):
        rows = [{"file": name, "title": name[:-4], self.heading: cell} for name, cell in self.cells.items()]
        catalogue = write_catalogue(self.folder / "catalogue.csv", rows)
        collection.index(
            self.pictures, catalogue=catalogue, labels=[self.heading], models=False, allow_loss=True, **options
        )
        assert collection.status()["stale"] == []

    def file(self, choice):
        return one_of(list(self.pictures.rglob("*.png")), choice)

    def work(self, collection, choice):
        return one_of([hit.work.id for hit in collection.export()], choice)

    def label(self, collection, choice):
        return one_of([f"{one['column']}={one['label']}" for one in collection.labels.counts()] or ["none"], choice)

    def exported(self, collection):
        collection.decisions.export(file := self.folder / f"{next(self.numbers)}.jsonl")
        return file

    @rule()
    def run(self):
        self.index(self.collection)

    @rule(label=NAMES)
    def add_picture(self, label):
        number = next(self.numbers)
        self.cells[save(self.pictures / f"{number}.png", MOTIFS[number % 3], number, size=(64, 48)).name] = label

    @rule(choice=CHOICE, labels=st.lists(NAMES, max_size=2))
    def edit_cell(self, choice, labels):
        self.cells[one_of(self.cells, choice)] = "|".join(labels)

    @rule(old=NAMES, new=NAMES)
    def rename_in_catalogue(self, old, new):
        self.cells = {name: cell.replace(old, new) for name, cell in self.cells.items()}

    @rule(heading=st.sampled_from(["theme", "Theme", "topic"]))
    def rename_heading(self, heading):
        self.heading = heading

    @rule(choice=CHOICE, by_copying=st.booleans())
    def move(self, choice, by_copying):
        file, box = self.file(choice), self.pictures / f"box{next(self.numbers)}"
        box.mkdir()
        shutil.copy(file, box)
        if by_copying:
            self.run()
        file.unlink()

    @rule(label=CHOICE, work=CHOICE, verb=st.sampled_from(["confirm", "reject"]), ours=st.booleans())
    def judge(self, label, work, verb, ours):
        collection = self.collection if ours else self.colleague
        with suppress(PrintroomError):  # there may be no label left
            getattr(collection.labels, verb)(self.label(collection, label), self.work(collection, work), follow=ours)

    @rule(label=CHOICE, to=NAMES, ours=st.booleans())
    def rename(self, label, to, ours):
        collection = self.collection if ours else self.colleague
        with suppress(PrintroomError):
            collection.labels.rename(self.label(collection, label), to, follow=ours)

    @rule(name=NAMES)
    def add_label(self, name):
        self.collection.labels.add(f"seen={name}")

    @precondition(lambda self: self.collection.status()["decisions"])
    @rule()
    def undo(self):
        self.collection.labels.undo()

    @rule()
    def take_in_the_colleagues(self):
        self.collection.decisions.import_(self.exported(self.colleague))

    @precondition(lambda self: len(self.collection) > 4)
    @rule(choice=CHOICE)
    def remove(self, choice):
        self.collection.remove(self.work(self.collection, choice))

    @precondition(lambda self: self.collection.removed())
    @rule(choice=CHOICE)
    def restore(self, choice):
        self.run()
        self.collection.restore(one_of(self.collection.removed(), choice))

    def teardown(self):
        try:
            self.compare()
        finally:
            client = Elasticsearch(self.server["elasticsearch"])
            client.indices.delete(index=list(client.indices.get(index=self.server["index_name"] + "*")))
            shutil.rmtree(self.folder)

    def compare(self):
        self.run()
        self.index(fresh := Collection(self.folder / "fresh"))
        assert not fresh.decisions.import_(self.exported(self.collection)).unmatched
        removed = {Path(file).name for file in self.collection.removed().values()}
        if ids := [hit.work.id for hit in fresh.export() if Path(hit.work.file).name in removed]:
            fresh.remove(ids)
            self.index(fresh)
        for backend in ("embedded", "elasticsearch"):
            assert contents(Collection(self.collection.folder, backend=backend)) == contents(fresh)


def contents(collection):
    """Without predictions and families, which rest on a vocabulary that is fitted when the collection is made."""
    columns = collection.overview()["label_columns"]
    facets = [f"{group}.{column}" for column in columns for group in ("labels", "rejected")]
    results = collection.search(facets=[*facets, "catalogue.title", "folder", "missing", "harmony"], limit=200)
    shown = ("id", "folders", "missing", "catalogue", "labels", "rejected", "colour")
    return {hit.work.file: [getattr(hit.work, name) for name in shown] for hit in results.hits}, results.facets


def test_any_history_ends_like_a_fresh_start(elasticsearch_url):
    chosen = settings(max_examples=EXAMPLES, stateful_step_count=30, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: History(elasticsearch_url), settings=chosen)
