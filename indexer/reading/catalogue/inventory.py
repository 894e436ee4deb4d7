"""Find the inventory number in a picture's name, and tell which view of the object the picture is.

Numbers are compared as runs of letters and of digits, since a file name seldom keeps their punctuation: RP-P-1925.10
is RP_P_1925_10, and is not RP-P-1925.1. What follows the number must name a view; the longest number comes first.
A number that could not be there by chance is also found among other words, and as the name of the picture's folder.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

Parts = tuple[str, ...]

MAX_VIEW_DIGITS = 3
MAX_VIEW_PARTS = 4
FRONTS = frozenset(
    "recto r front obverse main vorderseite vs voorzijde voorkant face avers fronte anverso frente fnt".split()  # noqa: SIM905
)
OTHER_SIDES = frozenset(
    """verso v back bck reverse rückseite rueckseite rs achterzijde achterkant dos revers retro reverso detail det
    détail dettaglio detalle detalhe side left right top bottom frame framed mount signature watermark label raking
    uv ir xray alt""".split()  # noqa: SIM905
)
# These tell files of one side apart.
VERSIONS = frozenset("view web print full master large medium small thumb scan crop cropped".split())  # noqa: SIM905
_VIEW_WORDS = FRONTS | OTHER_SIDES | VERSIONS
SIDES = {"r": "recto", "recto": "recto", "front": "recto", "v": "verso", "verso": "verso", "back": "verso"}
_BEFORE_A_NUMBER = frozenset("inv no nr obj object acc".split())  # noqa: SIM905
_BEFORE_A_COUNTER = frozenset("img dsc dscn dscf scan page p image photo".split())  # noqa: SIM905
_WORD = re.compile(r"[^\s_,()\[\]-]+")
MAX_WORDS = 8  # in a number


class Reading(NamedTuple):
    """The numbers that a name may stand for. It is certain only if nothing else could be meant."""

    numbers: list[str]
    view: Parts
    is_certain: bool


def spelling_of(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def parts_of(text: str) -> Parts:
    """7v and "7 (verso)" are one."""
    parts = re.findall(r"\d+|[^\W\d_]+", spelling_of(text))
    return tuple(SIDES.get(part, part) if at and parts[at - 1].isdecimal() else part for at, part in enumerate(parts))


def view_order(view: Parts) -> tuple[bool, bool, list[str]]:
    """The main view sorts first: the front, else the unsuffixed, else the first by number."""
    padded = [part.zfill(MAX_VIEW_DIGITS + 1) if part.isdecimal() else part for part in view if part not in FRONTS]
    return not OTHER_SIDES.isdisjoint(view), FRONTS.isdisjoint(view), padded


class Numbers:
    """A catalogue's inventory numbers, as `spelling_of` gives them."""

    def __init__(self, numbers: Iterable[str]) -> None:
        self._by_parts: dict[Parts, list[str]] = defaultdict(list)
        for number in numbers:
            self._by_parts[parts_of(number)].append(number)
        self._divided = {parts[:-1] for parts in self._by_parts if parts and parts[-1].isdecimal()}

    def read(self, folder: str, stem: str) -> Reading | None:
        """What a file's name, without its suffix, says; or else the name of its folder."""
        if reading := self._at_start(stem) or self._within(stem):
            return reading
        numbers, view = self._by_parts.get(parts_of(folder), []), parts_of(stem)
        if numbers and (_is_distinctive(numbers[0]) or not (FRONTS | OTHER_SIDES).isdisjoint(view)):
            return Reading(numbers, view, len(numbers) == 1)
        return None

    def _within(self, stem: str) -> Reading | None:
        """A number between other words. One that has digits beside it may be part of a longer one."""
        words = ["", *_WORD.findall(spelling_of(stem)), ""]
        parts = list(map(parts_of, words))
        found: dict[tuple[int, int], list[str]] = {}
        for start in range(1, len(words) - 1):
            for stop in range(start + 1, min(start + MAX_WORDS, len(words) - 1) + 1):
                numbers = self._by_parts.get(
                    parts_of(" ".join(words[start:stop])) if stop > start + 1 else parts[start]
                )
                before, beside = words[start - 1].rstrip("."), (words[start - 1], words[stop])
                if not numbers or before in _BEFORE_A_COUNTER:
                    continue
                is_whole = "." in words[start] or not any(map(str.isdecimal, beside)) or words[stop].startswith("0")
                if is_whole and (before in _BEFORE_A_NUMBER or _is_distinctive(numbers[0])):
                    found[start, stop] = numbers
        widest = [one for one in found if not any(a <= one[0] and one[1] <= b for a, b in found.keys() - {one})]
        numbers = list(dict.fromkeys(number for one in widest for number in found[one]))
        view = tuple(part for word in parts[widest[0][1] :] for part in word) if widest else ()
        return Reading(numbers, view, len(numbers) == 1) if numbers else None

    def _at_start(self, stem: str) -> Reading | None:
        name, parts = spelling_of(stem), parts_of(stem)
        fits = [
            (number, parts[length:])
            for length in range(len(parts), max(len(parts) - MAX_VIEW_PARTS - 1, 0), -1)
            for number in self._by_parts.get(parts[:length], ())
            if _is_view(parts[length:])
        ]
        if not fits:
            return None
        view = fits[0][1]
        longest = [number for number, rest in fits if rest == view]
        if spelt := [number for number in longest if name.startswith(number)]:
            return Reading(spelt, view, not self._may_be_another_object(name, spelt[0], view))
        # 1925.10-2 keeps the dot of 1925.10, so it may be its second view as well as the object 1925.10.2.
        rivals = [
            number
            for number, rest in fits
            if rest != view
            and name.startswith(number)
            and name[len(number) :][:1] not in number
            and not number.isalnum()
        ]
        is_certain = len(longest + rivals) == 1 and not self._may_be_another_object(name, longest[0], view)
        return Reading(longest + rivals, view, is_certain)

    def _may_be_another_object(self, name: str, number: str, view: Parts) -> bool:
        """1925.10.3 is likely no view where 1925.10.2 is an object, nor is 1925.10 a view of 1925."""
        if not view or not view[0].isdecimal():
            return False
        mark = name[len(number) :][:1] if name.startswith(number) else ""
        if parts_of(number) in self._divided:
            return mark in (".", "") or mark in number or number.isalnum()
        return mark == "." and "." not in number


def _is_view(parts: Parts) -> bool:
    counters = [part for part in parts if part not in _VIEW_WORDS]
    return len(counters) <= 1 and all(re.fullmatch(rf"0?\d{{1,{MAX_VIEW_DIGITS}}}", part) for part in counters)


def _is_distinctive(number: str) -> bool:
    """A short plain number may be a year, a page or a box."""
    return len(number) > 4 if number.isdecimal() else len(number) > 3 and any(map(str.isdecimal, number))
