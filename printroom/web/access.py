"""The documented home of `thumbnail_key`."""

from printroom.access import thumbnail_key

__all__ = ["thumbnail_key"]
