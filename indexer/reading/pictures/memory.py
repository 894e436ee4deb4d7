"""A few pictures cannot stream. Workers take turns with those, so that a folder of them costs no more than one."""

from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress

LARGE_BYTES = 250_000_000  # four workers just under it hold a gigabyte


def turn_to_hold(size: int) -> AbstractContextManager[object]:
    """Wait, if `size` bytes are many, until no other process of this user holds a large picture."""
    if size < LARGE_BYTES:
        return nullcontext()
    from filelock import FileLock
    from platformdirs import user_cache_path

    lock = FileLock(user_cache_path("printroom") / "decoding.lock")
    with ExitStack() as turn:
        with suppress(OSError):  # a read-only home is no fault of the picture's
            turn.enter_context(lock)
        return turn.pop_all()
