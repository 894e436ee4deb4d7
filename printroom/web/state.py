"""What the routes share."""

import asyncio
import os
import threading
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from printroom.access import Access
from printroom.collection import Collection
from printroom.web.background import Background
from printroom.web.responses import or_not_found
from printroom.web.uploads import MAX_ARRIVING, PREFIX, Uploads

# A decoded scan can take a gigabyte and a map a quarter of one. More at once than there are cores would be no quicker.
MAX_HEAVY = min(os.cpu_count() or 1, 4)


@dataclass
class State:
    collection: Collection
    blank: Collection  # an empty one, which is read until the real one has been made
    access: Access
    background: Background
    uploads: Uploads = field(default_factory=Uploads)
    receiving: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(MAX_ARRIVING))
    heavy: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(MAX_HEAVY))
    _made: bool = False

    @property
    def shown(self) -> Collection:
        self._made = self._made or self.collection.exists
        return self.collection if self._made else self.blank

    def picture(self, name: str) -> str | bytes:
        """An upload's content, or an id that is known to be a work's, and so is not taken for a file's name."""
        if name.startswith(PREFIX):
            return self.uploads[name].content
        with or_not_found():
            return self.shown.work(name).id


async def _state_of(request: Request) -> State:
    state: State = request.app.state.shared
    return state


AppState = Annotated[State, Depends(_state_of)]
