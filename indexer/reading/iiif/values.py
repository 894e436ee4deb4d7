"""JSON-LD says one thing in many shapes. These read any of them, and take a wrong shape for nothing."""

import html
import re
from typing import Any

Node = dict[str, Any]
_MARKUP = re.compile(r"</\w+>|<br ?/?>|<img ", re.IGNORECASE)
_BREAK = re.compile(r"</?(?:br|p|div|li)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z!][^<>]*>")


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def nodes(value: Any) -> list[Node]:
    """A bare string stands for the node with that id."""
    return [{"id": one} if isinstance(one, str) else one for one in listed(value) if isinstance(one, str | dict)]


def id_of(node: Node) -> str:
    found = node.get("id") or node.get("@id")
    return found.strip() if isinstance(found, str) else ""


def type_of(node: Node) -> str:
    """Without the prefix of Presentation 2."""
    kinds = [kind for kind in listed(node.get("type") or node.get("@type")) if isinstance(kind, str)]
    return kinds[0].rpartition(":")[2] if kinds else ""


def count_of(value: Any) -> int:
    """Zero unless it is a number of at least one."""
    return int(value) if isinstance(value, int | float) and value >= 1 else 0


def text_of(value: Any) -> str:
    """Plain text: the values in English, or else in the first language given, and those in no language."""
    return texts_of(value)[0]


def texts_of(value: Any) -> list[str]:
    """That text, and then the text in each other language."""
    by_language: dict[str, list[Any]] = {}
    for one in listed(value):
        if not isinstance(one, dict):
            one = {"none": one}
        elif "@value" in one:
            one = {str(one.get("@language") or "none"): one["@value"]}
        elif "@id" in one:
            one = {"none": one["@id"]}
        for language, texts in one.items():
            by_language.setdefault(language.lstrip("@").partition("-")[0].lower(), []).extend(listed(texts))
    neutral = by_language.pop("none", [])
    chosen, *others = list(filter(None, [by_language.pop("en", []), *by_language.values()])) or [[]]
    return [_joined([*chosen, *neutral]), *filter(None, map(_joined, others))]


def _joined(values: list[Any]) -> str:
    texts = (_plain(str(text)) for text in values if isinstance(text, str | int | float))
    return "; ".join(dict.fromkeys(filter(None, texts)))


def _plain(text: str) -> str:
    if _MARKUP.search(text):
        text = html.unescape(_TAG.sub("", _BREAK.sub(" ", text)))
    return " ".join(text.replace("\0", "").split())
