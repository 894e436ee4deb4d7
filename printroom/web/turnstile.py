"""Reading requests take turns, in the order in which they came. Decisions go past the queue.

Threads share one interpreter, so thirty at once finish no sooner than two, and leave each decision a thirtieth of it.
"""

import asyncio

from starlette.types import ASGIApp, Receive, Scope, Send

AT_ONCE = 2
TURN_SECONDS = 0.25  # a request that takes longer goes on, but no longer holds up the others


class Turnstile:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._turns = app, asyncio.Semaphore(AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or not scope["path"].startswith("/api/"):
            return await self._app(scope, receive, send)
        await self._turns.acquire()
        loop = asyncio.get_running_loop()
        turn = loop.create_future()
        turn.add_done_callback(lambda _: self._turns.release())
        timer = loop.call_later(TURN_SECONDS, turn.cancel)
        try:
            await self._app(scope, receive, send)
        finally:
            timer.cancel()
            turn.cancel()
