"""What the routes share."""

import asyncio
import os
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request, Response

from indexer.errors import PrintroomError
from printroom.access import Access
from printroom.collection import Collection
from printroom.recorder import Recorded
from printroom.web.background import Background
from printroom.web.responses import as_json, or_not_found
from printroom.web.uploads import MAX_ARRIVING, PREFIX, Upload, Uploads

# A decoded scan can take a gigabyte and a map a quarter of one. More at once than there are cores would be no quicker.
MAX_HEAVY = min(os.cpu_count() or 1, 4)


@dataclass
class State:
    collection: Collection
    blank: Collection  # an empty one, which is read until the real one has been made
    access: Access
    background: Background
    public: Collection | None = None  # all that is read of the collection, if the server is read-only
    uploads: Uploads = field(default_factory=Uploads)
    receiving: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(MAX_ARRIVING))
    heavy: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(MAX_HEAVY))
    tracing: threading.Lock = field(default_factory=threading.Lock)  # a second can then use what the first has kept
    _made: bool = False

    @property
    def shown(self) -> Collection:
        self._made = self._made or self.collection.exists
        return (self.collection if self.public is None else self.public) if self._made else self.blank

    def upload(self, name: str) -> Upload:
        """One that has left the memory is still there if a verdict has kept it."""
        if name not in self.uploads:
            with suppress(PrintroomError):
                return self.uploads.add(self.shown.verdicts.photograph(name.removeprefix(PREFIX)), name)
        return self.uploads[name]

    def decided(self, recorded: Recorded) -> Response:
        self.background.refresh_soon()
        return as_json({"batch": recorded.batch})

    def picture(self, name: str) -> str | bytes:
        """An upload's content, or an id that is known to be a work's, and so is not taken for a file's name."""
        if name.startswith(PREFIX):
            return self.upload(name).content
        with or_not_found():
            return self.shown.work(name).id


async def _state_of(request: Request) -> State:
    state: State = request.app.state.shared
    return state


AppState = Annotated[State, Depends(_state_of)]


async def _person_of(request: Request) -> str | None:
    person: str | None = request.scope["person"]
    return person


Person = Annotated[str | None, Depends(_person_of)]  # as their link or the proxy names them
