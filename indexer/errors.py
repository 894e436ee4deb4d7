"""Failures that the user can mend. Each message is one line: what, why, and the remedy."""

from collections.abc import Iterable


class PrintroomError(Exception):
    """The base of every error that printroom raises on purpose."""


class PictureError(PrintroomError):
    """A picture cannot be read."""


class TooLargeError(PictureError):
    """A picture is past its format's limit."""


class CatalogueError(PrintroomError):
    """A catalogue cannot be read, or can be read in two ways."""


class LossError(PrintroomError):
    """An index run would take the files or the rows from many works, and has changed nothing."""


class QueryError(PrintroomError):
    """A query names a field, value or work that the collection does not have."""


class NoSuchValueError(QueryError):
    """A filter names a value that no work has."""


class ConflictError(PrintroomError):
    """A decision would overrule a colleague or replace a catalogued label, and was not made."""


class BusyError(PrintroomError):
    """Another process is writing to the collection."""


class ServerError(PrintroomError):
    """Elasticsearch refused a request."""


class ServerDownError(ServerError):
    """Elasticsearch does not answer."""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence offering the names nearest to a mistyped one, or the first few if none is near."""
    from difflib import get_close_matches

    by_case = {name.casefold(): name for name in known}
    typed = typed.casefold()
    near = [name for name in by_case if typed in name][:3] or get_close_matches(typed, by_case)
    if near:
        return f"Did you mean {' or '.join(repr(by_case[name]) for name in near)}?"
    first = ", ".join(map(repr, list(by_case.values())[:12]))
    return f"Choose from {first}{' …' if len(by_case) > 12 else '.'}" if by_case else "There is none yet."
