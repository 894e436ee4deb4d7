"""Sending documents in bulk: built on this thread, sent on two others, and sent again while the server is busy.

The client's own helpers either send in parallel or retry, and never retry after a lost connection.
"""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import orjson

from indexer.store.database import NONE, to_json
from indexer.store.elastic.connection import TOO_LARGE, UNAVAILABLE, refusal
from indexer.store.elastic.state import axes_of, vector_names
from indexer.store.settings import Server
from indexer.store.snapshot import Snapshot
from mappings.elasticsearch import MAX_SCORES, Json, document, score_key, short_name
from mappings.graphs import shortened

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

SENDERS = 2
WORKS_READ = 500  # at a time
REQUEST_BYTES = 2 << 20  # a request ends with the work that passes this
PAUSES = (0.25, 0.5, 1, 2, 4, 8, 16)  # seconds between attempts
SHARD_TIMEOUT = "5s"  # for a shard that is away, in each attempt
PASSING = (429, *UNAVAILABLE)
IF_DOWN = "Nothing is lost: `printroom index` catches up when it is back."

_log = logging.getLogger(__name__)
_TEXTS = "SELECT words.rowid, text FROM json_each(?) AS asked CROSS JOIN words ON words.rowid = asked.value"


def index_action(body: Json) -> bytes:
    """Always a whole document: a partial update would drop the vectors, which `_source` does not keep."""
    return b"%b\n%b\n" % (orjson.dumps({"index": {"_id": body["id"]}}), orjson.dumps(body))


def delete_action(work_id: str) -> bytes:
    """Never with a version, which would make the server create the index if it were gone."""
    return orjson.dumps({"delete": {"_id": work_id}}) + b"\n"


def documents(snapshot: Snapshot, rows: Sequence[int], spaces: Sequence[str]) -> Iterator[Json]:
    keys = [score_key(column, label) for column, label in snapshot.scored_labels]
    names = vector_names(snapshot)
    for start in range(0, len(rows), WORKS_READ):
        works = dict(snapshot.works(rows[start : start + WORKS_READ]))
        batch = np.array(list(works))
        vectors = {names[space]: snapshot.vectors(space, batch) for space in spaces}
        vectors |= {
            short_name(one): shortened(vectors[one], axes) for one in vectors if (axes := axes_of(snapshot, one))
        }
        scores = snapshot.scores(batch)
        best = np.sort(np.argsort(-scores, axis=1, kind="stable")[:, :MAX_SCORES], axis=1)
        labels, values = best.tolist(), np.take_along_axis(scores, best, axis=1).tolist()
        texts = dict(snapshot._db.run(_TEXTS, to_json(batch)).fetchall())
        for position, (row, work) in enumerate(works.items()):
            own_vectors = {name: found[position] for name, found in vectors.items()}
            own_scores = {
                keys[at]: score for at, score in zip(labels[position], values[position], strict=True) if score != NONE
            }
            yield document(row, work, texts[row], snapshot.settings.values_of, own_vectors, own_scores)


def load(
    client: Elasticsearch, server: Server, alias: str, actions: Iterable[bytes], on_sent: Callable[[int], None]
) -> None:
    """Carry out every action, telling `on_sent` how many are done so far."""
    from concurrent.futures import Future, ThreadPoolExecutor

    under_way: deque[Future[int]] = deque()
    done = 0

    def wait_until(left: int) -> None:
        nonlocal done
        while len(under_way) > left:
            done += under_way.popleft().result()
            on_sent(done)

    senders = ThreadPoolExecutor(SENDERS)
    try:
        for request in _requests(actions):
            under_way.append(senders.submit(send, client, server, alias, request))
            wait_until(SENDERS)
        wait_until(0)
    finally:
        senders.shutdown(cancel_futures=True)


def _requests(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    request, size = [], 0
    for action in actions:
        request.append(action)
        size += len(action)
        if size >= REQUEST_BYTES:
            yield request
            request, size = [], 0
    if request:
        yield request


def send(client: Elasticsearch, server: Server, alias: str, actions: list[bytes]) -> int:
    """One request's actions, until all are accepted. Repeating one does no harm, as each names its work."""
    from elasticsearch import ApiError, ConnectionError, ConnectionTimeout

    waiting = actions
    for pause in (*PAUSES, None):
        try:
            failed = _attempt(client, alias, waiting)
        except (ApiError, ConnectionError, ConnectionTimeout) as error:
            if isinstance(error, ApiError) and error.status_code == TOO_LARGE and (half := len(waiting) // 2):
                _log.info("A proxy refused %d works at once; sending half at a time", len(waiting))
                for part in (waiting[:half], waiting[half:]):
                    send(client, server, alias, part)
                break
            if pause is None or (isinstance(error, ApiError) and error.status_code not in PASSING):
                raise
        else:
            for _, outcome in failed:
                if pause is None or outcome["status"] not in PASSING:
                    raise refusal(server, outcome["status"], outcome["error"], IF_DOWN)
            waiting = [action for action, _ in failed]
            if not waiting:
                break
        _log.info("The server has not taken %d works; trying again in %s s", len(waiting), pause)
        time.sleep(pause or 0)
    return len(actions)


def _attempt(client: Elasticsearch, alias: str, actions: list[bytes]) -> list[tuple[bytes, Json]]:
    """The actions that failed, each with its outcome."""
    answer = client.options(max_retries=0).bulk(
        index=alias,
        operations=actions,  # type: ignore[arg-type]  # the client passes encoded lines on as they are
        timeout=SHARD_TIMEOUT,
        require_alias=True,  # or a write to a deleted alias would create an index with guessed types
        filter_path="items.*.status,items.*.error",
    )
    outcomes = (outcome for item in answer["items"] for outcome in item.values())
    return [(action, outcome) for action, outcome in zip(actions, outcomes, strict=True) if "error" in outcome]
