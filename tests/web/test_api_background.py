"""Catching up with decisions, behind the page."""

import threading
import time

from indexer.errors import ServerError
from printroom.web.background import Background


def settled(background):
    while background.state()["updating"]:
        time.sleep(0.005)
    return background.state()


def test_decisions_made_during_one_update_share_the_next():
    background, runs, begun, released = Background(), [], threading.Event(), threading.Event()

    def follow():
        runs.append(background.state()["updating"])
        begun.set()
        return released.wait()

    background.start(follow)
    background.refresh_soon()
    begun.wait()
    for _ in range(20):
        background.refresh_soon()
    released.set()
    settled(background)
    background.stop(5)
    assert runs == [True, True]


def test_any_failure_is_told_until_it_passes_and_the_thread_goes_on():
    background, outcomes = Background(), [ServerError("Down."), KeyError("a fault"), True]

    def follow():
        if isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return outcome

    background.start(follow)
    for error in ("Down.", "Updating stopped unexpectedly. The terminal says why.", None):
        background.refresh_soon()
        assert settled(background)["error"] == error
    background.stop(5)
