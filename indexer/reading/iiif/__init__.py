"""IIIF Presentation 2 and 3: from an address to canvases, their descriptions and their pictures."""

from indexer.errors import PrintroomError


class FetchError(PrintroomError):
    """An address did not give what was wanted. The message is the cause; the caller names the address."""


class NotOfferedError(FetchError):
    """The server will answer the same next time, so it is right to settle for something else."""
