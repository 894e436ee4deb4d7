"""Health, metrics and the access log. None holds a query, as that may have a token or what someone sought."""

import logging
import time
from functools import partial
from urllib.parse import quote

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from indexer.errors import PrintroomError
from printroom.web.responses import as_json
from printroom.web.state import State

_log = logging.getLogger("printroom.access")


class Monitor:
    def __init__(self, state: State) -> None:
        self._state, self._registry = state, CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._seconds = Histogram(
            "printroom_request_seconds", "Time to answer", ["route", "status"], registry=self._registry
        )
        self._gauge("works", "Works that are shown").set_function(lambda: len(state.shown))
        for job in ("indexing", "updating", "error"):
            self._gauge(job, "1 or 0, as in /api/progress").set_function(partial(self._is, job))

    def _gauge(self, name: str, about: str) -> Gauge:
        return Gauge(f"printroom_{name}", about, registry=self._registry)

    def _is(self, job: str) -> bool:
        return bool(self._state.background.state()[job])

    def health(self, _: Request) -> Response:
        try:
            len(self._state.shown)
        except PrintroomError:
            return as_json({"status": "unreadable"}, 503)
        return as_json({"status": "ok"})

    def metrics(self, _: Request) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    def around(self, app: ASGIApp) -> ASGIApp:
        async def timed(scope: Scope, receive: Receive, send: Send) -> None:
            started, status = time.monotonic(), 500

            async def noting(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            try:
                await app(scope, receive, noting)
            finally:
                took = time.monotonic() - started
                self._seconds.labels(getattr(scope.get("route"), "name", "other"), status).observe(took)
                asked = scope["client"][0], quote(scope.get("person") or "-"), scope["method"], quote(scope["path"])
                _log.info("%s %s %s %s %d %.0f ms", *asked, status, 1000 * took)

        return timed
