"""The server under many clients at once."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from printroom import Collection
from printroom.web import turnstile
from tests.crowd import crowding
from tests.drawing import MOTIFS, print_room, save
from tests.serving import serving

MIN_VISITS = 600


def test_a_crowd_meets_no_error_and_loses_no_decision_while_pictures_are_indexed(tmp_path):
    print_room(tmp_path)
    collection = Collection(tmp_path / "collection")
    labels = ["theme", "subjects"]
    collection.index(tmp_path / "pictures", catalogue=tmp_path / "catalogue.csv", labels=labels, models=False)
    before = len(collection)
    added = [save(tmp_path / "more" / f"{motif}{seed}.png", motif, seed) for motif in MOTIFS for seed in range(90, 94)]

    with serving(collection.folder) as address, crowding(f"{address}/api") as visits:
        collection.index(tmp_path / "more")
        while len(visits) < MIN_VISITS and not any(visit.error for visit in visits):
            time.sleep(0.05)

    assert [visit.error for visit in visits if visit.error] == []
    assert len(collection) == before + len(added)
    assert len(collection.labels.history()) == sum(visit.path == "/decisions" for visit in visits) > 0


def test_reads_take_turns_while_writes_and_slow_reads_hold_up_nobody():
    async def scenario():
        entered, stuck = [], asyncio.Event()

        async def app(scope, *_):
            entered.append(scope["method"])
            await stuck.wait()

        gate = turnstile.Turnstile(app)
        methods = ["GET"] * (turnstile.AT_ONCE + 1) + ["POST"]
        asking = asyncio.gather(*(gate({"method": method, "path": "/api/x"}, None, None) for method in methods))
        await asyncio.sleep(0)
        assert entered == [*methods[1:]]
        await asyncio.sleep(2 * turnstile.TURN_SECONDS)
        assert entered == [*methods[1:], "GET"]
        stuck.set()
        await asking

    with ThreadPoolExecutor(1) as thread:  # the browser tests leave a loop running in this one
        thread.submit(asyncio.run, scenario()).result()
