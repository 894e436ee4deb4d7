"""Iconclass notations as cataloguers type them, with their places and texts from the `iconclass` package's data."""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any
from urllib.parse import unquote

from mappings.work import Notation

LANGUAGES = {"en": "en", "de": "de", "fr": "fr", "it": "it", "pt": "pt", "ja": "jp"}  # and as the data names them
MIN_SHARE = 0.8  # of a column's values

_NAME = r"\((?!\+)[^()]+\)"
_NOTATION = re.compile(rf"\d\d([A-Z])\1?(?:\d|{_NAME})*(?:\(\+\d+\))?(?=$| [^\d(])|\d\d?(?:{_NAME}\d*)?$")
_ADDRESS = re.compile(r"https?://(?:www\.)?iconclass\.org/(?:rkd/|[a-z]{2}/)?")
_SPACING = re.compile(r"(?<=^\d\d) (?=[A-Z]{1,2}\b)|(?<=[\dA-Z)]) (?=\(|\d)(?![^(]*\))")


@lru_cache(maxsize=1 << 16)
def notations_in(value: str) -> tuple[str, ...]:
    """Each in its usual spelling, without a text that follows it. Several may be joined by colons."""
    text = unquote(_ADDRESS.sub("", value)).rstrip("/") if _ADDRESS.match(value) else value
    found = [_NOTATION.match(_SPACING.sub("", part)) for part in re.split(r" ?: ?(?=\d\d ?[A-Z])", text)]
    return tuple(match[0] for match in found if match) if all(found) else ()


def are_notations(values: Collection[str]) -> bool:
    """A shelf mark may look like one, so they must be in the data too."""
    likely = [value for value in values if re.search("[A-Z]", "".join(notations_in(value)))]
    enough = max(MIN_SHARE * len(values), 1)
    return len(likely) >= enough and sum(all(map(_record, notations_in(value))) for value in likely) >= enough


@lru_cache(maxsize=1 << 16)
def entry(value: str) -> Notation | None:
    """None unless it is a notation. One that is deeper than the data goes takes its parent's text."""
    notations = notations_in(value)
    found = [_described(notation) for notation in notations]
    if not found or not all(path for path, _ in found):
        return None
    path = [*(step for steps, _ in found for step in steps), ":".join(notations)]
    texts = {language: " : ".join(text[language] for _, text in found) for language in LANGUAGES}
    return {"path": list(dict.fromkeys(path)), "text": {name: text for name, text in texts.items() if text.strip(" :")}}


@cache
def _data() -> Any:
    from iconclass import Iconclass

    data = Iconclass()
    for language in LANGUAGES.values():
        data.load(language)
    return data


def _record(notation: str) -> dict[str, Any] | None:
    from iconclass import NotationNotFound

    try:
        return dict(_data().obj(notation.partition("(+")[0]))
    except NotationNotFound:
        return None


def _described(notation: str) -> tuple[list[str], dict[str, str]]:
    """Not by the package's own `txt`, which asks Wikidata for some names."""
    base, _, key = notation.partition("(+")
    known = base
    while not (record := _record(known)):
        if not (known := re.sub(rf"(?:{_NAME}|.)$", "", known)):
            return [], {}
    name = named[0] if (named := re.search(_NAME, base)) else ""
    is_filled_in = "(...)" in record["b"] and name != "(...)"
    path = list(record["p"])
    if is_filled_in:
        open_ended = [step for step in path if "(...)" in step]
        path = [*path[: path.index(open_ended[0]) + 1], *(step.replace("(...)", name) for step in open_ended)]
    digits = key.rstrip(")")
    path += [base, *(f"{base}(+{digits[:length]})" for length in range(1, len(digits) + 1))]
    keys = (record["l"] or [""])[0][:-1]  # what its keys are called, before their digits
    texts = {}
    for language, table in ((language, _data().texts[code]) for language, code in LANGUAGES.items()):
        text = table.get(record["b"], "")
        text = f"{re.sub(r' ?\([^()]*(?:NAME|NOM|名)[^()]*\)', '', text)} {name}" if text and is_filled_in else text
        texts[language] = f"{text} (+ {table[keys + digits]})" if text and digits and keys + digits in table else text
    return path, texts
