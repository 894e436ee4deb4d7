"""Dates as cataloguers write them, read as the earliest and latest year.

Every number in the text must be understood, or none of it is: picking one out of "2nd state, no. 1550" misreads. Verbs
and places round a year are passed over. Years before Christ are negative, so 500 BC is -500.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from indexer.reading.catalogue import date_words as words
from indexer.reading.catalogue.date_words import AFTER, BEFORE, CENTURY, MONTH, OF

Years = tuple[int | None, int | None]

LATEST_YEAR = 2100  # a larger number is a serial number, or a year in another calendar
MAX_CHARACTERS = 200

_DAY = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th|er)?"
_DAYS = rf"{_DAY}(?: ?[-/] ?{_DAY})?(?!\d)"
_DAY_AND_MONTH = rf"(?:{_DAYS}[-./ ]*(?:of |de )?{MONTH}|{MONTH}(?:[-./ ]*{_DAYS})?)\.?"
_TIME = r"(?:[t ,]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d)?)?"
_NUMBER = rf"\d\d?|{'|'.join(words.NUMBERS)}"
_ORDINAL = rf"({_NUMBER})(?:{words.ORDINAL_ENDINGS})?"
_ANY_ORDINAL = rf"(?<![a-z\d])(?:{_NUMBER})(?:{words.ORDINAL_ENDINGS})?(?![a-z\d])"
_A_CENTURY = rf"(?:{_ANY_ORDINAL}[- ]?{CENTURY}|{CENTURY} {_ANY_ORDINAL})"
_A_PART = rf"(?:(?:{words.LAST}|{_ANY_ORDINAL}) (?:{'|'.join(words.FRACTIONS)})|{'|'.join(words.PARTS)})"
_YEAR_MONTH = re.compile(r"(\d{4})-(0[1-9]|1[0-2])(?![-\d])")

# Full dates, each reduced to its year. Which number is the day and which the month does not matter.
_FULL_DATES = (
    r"^(\d{4}-)\d\d?-(?=\d{4})",
    rf"(?<![\d.])(\d{{4}})([-/.:]) ?(?:0?\d|1[0-2])\2 ?{_DAY}(?!\d)(?:/{_DAY}(?![-/.\d]))?{_TIME}",
    rf"(?<![\d.])(?:{_DAY}([-/.]) ?)?{_DAY}[-/.] ?(\d{{4}})(?!\d){_TIME}",
    rf"(?<!\d)(?:{words.WEEKDAY}[., ]*)?(?:{_DAY_AND_MONTH} ?[-/] ?)?{_DAY_AND_MONTH}[-.,/ ]*(?:de )?(\d{{4}}){_TIME}",
    rf"(\d{{4}})[-, ]+{_DAY_AND_MONTH}(?: ?[-/] ?{_DAY_AND_MONTH})?",
    r"^(\d{4})(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])$",
    r"^(-?\d{4}|-?\d{3}(?=\.0$))[.,]0+$",
)
# Librarians write the 1550s as "155-", "155?" or "155u", and the century as "15--".
_UNKNOWN_DIGITS = r"(?<![-/\d])(?:(1\d\d|20\d)[-?ux_]|(1\d|20)[-?ux_.]{2})(?=[?\])]*$)"
# In order, these leave one spelling of each thing. Every word or dash that joins two dates becomes "-".
_REWRITES = (
    (r"^\? ?-", "until "),
    (r"(?<=\d)\.\.(?=\d)", "-"),
    (r"(?<=\d)\.(?=[ao]\b)", ""),
    (r"(?<!\.)\.(?![.\d])|(?<=[a-z])\.|[?~\[\]]|^±", " "),
    (words.BC, " bc "),
    (words.AD, " ad "),
    (rf"{words.CIRCA}|{words.FILLER}", " "),
    (r"\s+", " "),
    (r"['’]([2-9]00)\b", r"1\g<1>s"),
    (rf"{words.DECADE} (\d{{3}}0)", r"\1s"),
    (r"(\d0)(?:-?er(?: jahren?)?|-(?:talet|tallet|tal|luku|erne))\b", r"\1s"),
    (rf"limite ({_A_CENTURY}) ({_A_CENTURY})", r"late \1-early \2"),
    # Inventories put the word after its date: "1650 ante", "17e siecle (1ere moitie)".
    (rf"(\d{{4}})[ (]+({BEFORE}|{AFTER})(?= ?(?:[),;]|$))", r"\2 \1"),
    (rf"({_A_CENTURY})[ ,(]+({_A_PART})(?= ?(?:[),;]|$))", r"\2 \1"),
    (rf"(?<=[^\s(,;]) +{words.UNTIL} (?=\S)", "-"),
    (r" ?([-/])[- ]*", r"\1"),
    (r"^(?:of )?na (?=\d{4}-\d{4})", ""),  # in Dutch, "after" belongs to the first year alone
)


def parse_date(text: str, months: bool = False) -> Years | None:
    """The earliest and latest year, with None for an open end; None if the text cannot be read with certainty.

    With `months`, 1906-08 is August. A date such as "1825, reprinted 1874" runs from the first stage to the last.
    """
    if len(text) > MAX_CHARACTERS:
        return None
    if len(text) == 4 and text.isdecimal():
        return _checked(int(text), int(text))
    text = _plain(_YEAR_MONTH.sub(r"\1", text) if months else text)
    if signed := re.fullmatch(r"(?:ca?\.? ?)?(-\d{1,4}) ?(?:[-/]|to|\.\.) ?([-+]?\d{1,4})", text):
        return _checked(int(signed[1]), int(signed[2]))
    text = _simplify(text)
    if match := re.fullmatch(rf"{AFTER} ([^,;]+?)[-,; ]+{BEFORE} ([^,;]+)|(?:from|von|van|de|dal) (\d+)-(\d+)", text):
        return _closed("-".join(filter(None, match.groups())))
    parts = [part.strip() for part in re.split(r"[;|()]|,(?!\d{3}\b)|:(?!\d)", text)]
    if any(re.fullmatch(words.NOT_A_YEAR, part) for part in parts):
        return None
    stages = [_stage(part) for part in parts if re.search(rf"\d|{_A_CENTURY}", part) and not _is_aside(part)]
    known = [stage for stage in stages if stage]
    if not known or len(known) < len(stages):
        return None
    years = [year for stage in known for year in stage if year is not None]
    return None if known[0][0] is None else min(years), None if known[-1][1] is None else max(years)


def date_of(cells: Mapping[str, str | None], months: bool) -> tuple[Years | None, bool]:
    """From a row's cells by role: its years, and whether they are approximate. The museum's own years come first."""
    text = cells.get("date") or ""
    written = _remembered(text, months) or _remembered(cells.get("period") or "", False)
    begin = min(_years_in(cells.get("begin")), default=None)
    end = max(_years_in(cells.get("end")), default=None)
    years = written
    if begin is not None and end is not None:
        years = _checked(begin, end) or written
    elif not written and (begin or end):
        years = (begin or None, end or begin)
    return years, years is not None and years == written and is_circa(text)


_remembered = lru_cache(maxsize=1 << 16)(parse_date)


def _years_in(cell: str | None) -> list[int]:
    return [year for one in cell.split("|") if (year := year_in(one)) is not None] if cell else []


def year_in(cell: str) -> int | None:
    """From a column of begin or end years, where -1550 and 50 are years too."""
    if re.fullmatch(r"-?\d{1,5}", cell):
        return int(cell) if int(cell) <= LATEST_YEAR else None
    return (_remembered(cell, True) or (None,))[0]


@lru_cache(maxsize=1 << 16)
def is_circa(text: str) -> bool:
    """Whether the first date in the text is approximate."""
    return bool(re.search(rf"{words.CIRCA}|[~±]", re.sub(r"(?<=\d)[,;].*", "", _plain(text[:MAX_CHARACTERS]))))


def shows_months(column: Iterable[str]) -> bool:
    """Whether some of the dates can only be a year with its month, and none only a shortened range."""
    found = [match for text in column if (match := re.fullmatch(r"(\d{4})-(\d\d)(-\d\d\b.*)?", text))]
    return all(int(match[2]) <= 12 for match in found) and any(
        match[3] or parse_date(match[0]) == parse_date(match[1]) for match in found
    )


def _plain(text: str) -> str:
    text = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " ".join(re.sub("[‐-―−]", "-", text).split())


def _simplify(text: str) -> str:
    for pattern in _FULL_DATES:
        text = re.sub(pattern, lambda match: max(match.groups(""), key=len), text)
    text = re.sub(_UNKNOWN_DIGITS, _spell_out, text)
    for word, hundreds in words.ITALIAN_CENTURIES.items():
        text = text.replace(f"{word}cento", f"1{hundreds}00s")
    for pattern, plain in _REWRITES:
        text = re.sub(pattern, plain, text).strip()
    return text


def _is_aside(part: str) -> bool:
    """Such as "2nd state" or "meiji 12": words with a small number, and nothing of a century or an era."""
    return bool(re.search("[a-z]{4}", part)) and not re.search(rf"\d{{3}}|{CENTURY}|\b(?:bc|ad)\b", part)


def _stage(text: str) -> Years | None:
    """Words are dropped from either side until the rest is a date, and as few as can be."""
    if years := _interval(text):
        return years
    items = re.findall(r"\S+", re.sub(r"(?<=[a-z]{2})-(?=[a-z]|\d{4})|(?<=\d{4})-(?=[a-z]{3,}$)", r"\g<0> ", text))
    dated = [at for at, item in enumerate(items) if re.search(rf"\d|{CENTURY}", item)]
    for start in range(dated[0] + 1) if dated else ():
        for stop in range(len(items), dated[-1], -1):
            dropped, kept = " ".join([*items[:start], "|", *items[stop:]]), " ".join(items[start:stop])
            if re.search(rf"\d{{4}}|{CENTURY}|\bbc\b", kept) and (years := _interval(kept.replace("- ", "-"))):
                return None if re.search(words.NOT_A_YEAR, dropped) else years
    return None


def _interval(text: str) -> Years | None:
    """One date, open or closed, or the span from one such date to another."""
    if years := _bounded(text):
        return years
    for joint in re.finditer("[-/]", text):
        first, last = _bounded(text[: joint.start()]), _bounded(text[joint.end() :])
        if first and last and (first[0] is None or last[1] is None or first[0] <= last[1]):
            return None if first[0] is last[1] is None else (first[0], last[1])
    return None


def _bounded(text: str) -> Years | None:
    """The year after "before" is included, but "before the 16th century" ends where that begins."""
    if years := _closed(text):
        return years
    if (match := re.fullmatch(rf"(?:{BEFORE}[- ]*|<=? ?|\.\./?)(.+)|(.+)-{words.OR_EARLIER}", text)) and (
        years := _closed(match[1] or match[2])
    ):
        return None, years[0] if text.startswith(("before", "pre")) and _period(match[1] or "") else years[1]
    if (match := re.fullmatch(rf"(?:{AFTER}[- ]*|>=? ?)(.+)|(.+?)(?:-|[- ]{words.OR_LATER}|/?\.\.)", text)) and (
        years := _closed(match[1] or match[2])
    ):
        return years[1] if text.startswith(("after", "post")) and _period(match[1] or "") else years[0], None
    return None


def _spell_out(match: re.Match[str]) -> str:
    known = match[1] or match[2]
    return f"{known.ljust(4, '0')}-{known.ljust(4, '9')}"


def _closed(text: str) -> tuple[int, int] | None:
    """One period, or the span from one period to another."""
    if period := _period(text):
        return _checked(*period)
    for joint in re.finditer("[-/]", text):
        if span := _span(text[: joint.start()], text[joint.end() :]):
            return _checked(*span)
    return None


def _span(first: str, last: str) -> tuple[int, int] | None:
    if re.fullmatch(r"\d{3,4}s?", first) and re.fullmatch(r"\d\d?s?", last):
        year, digits = int(first.rstrip("s")), last.rstrip("s")
        step = 10 ** len(digits)
        years_on = (int(digits) - year) % step
        turns_over = year % step + years_on >= step
        is_month = (first + last).isdecimal() and 1 <= int(digits) <= 12
        # "1598-02" runs into the next century, but "1550-03" and "1998-02" are months.
        if years_on and (not turns_over or (step == 100 and years_on <= 20 and not (is_month and year >= 1900))):
            last = f"{year + years_on}{last.removeprefix(digits)}"
        else:
            return _period(first) if is_month else None
    era = last[-3:] if last.endswith((" bc", " ad")) else ""
    if not re.search("bc|ad", first):
        first += era
    end = _period(last)
    start = _period(first)
    # "15th-16th century", "mid to late 16th century" and "sec. XVI-XVII" leave words out of one half.
    if century := re.search(_A_CENTURY, last):
        bare, era = (first[:-3], first[-3:]) if first.endswith((" bc", " ad")) else (first, "")
        start = _period(f"{bare} century{era}") or _period(f"{bare} {century[0]}{era}") or start
    elif re.search(_A_CENTURY, first):
        end = end or _period(f"{last.removesuffix(era)} century{era}")
    return (start[0], end[1]) if start and end and start[0] <= end[0] else None


def _period(text: str) -> tuple[int, int] | None:
    """A year, a decade or a century, or a part of one."""
    before_christ = text.endswith(" bc")
    bare = re.sub("^ad | ad$| bc$", "", text)
    # "-1550" is left unread: it means "until 1550" as often as 1550 BC.
    if re.fullmatch(r"\d{3,4}|-0?\d{3}" if bare == text else r"\d{1,5}", bare):
        return (-int(bare), -int(bare)) if before_christ else (int(bare), int(bare))
    (low, high), bare = _part(bare)
    if match := re.fullmatch(r"(\d{2,3}0)['’]?s", bare):
        start, length = int(match[1]), 100 if match[1].endswith("00") and match[1] != "2000" else 10
    elif match := re.fullmatch(rf"{_ORDINAL}[- ]?{CENTURY}|{CENTURY} {_ORDINAL}", bare):
        number = match[1] or match[2]
        start, length = 100 * ((words.NUMBERS.get(number) or int(number)) - 1), 100
    else:
        return None
    if before_christ:
        start = -start - length + (length == 10)
    return start + length * low // 100, start + length * high // 100 - 1


def _part(text: str) -> tuple[tuple[int, int], str]:
    """Split "late" or "first half of" from what follows, as a share in per cent."""
    link = rf"[- ]+(?:{OF} )?(.+)"
    if match := re.fullmatch(rf"(?:{words.LAST}|{_ORDINAL}) ({'|'.join(words.FRACTIONS)}){link}", text):
        count = words.FRACTIONS[match[2]]
        which = words.NUMBERS.get(match[1]) or int(match[1] or count)
        if 1 <= which <= count:
            return (100 * (which - 1) // count, 100 * which // count), match[3]
    for part, share in words.PARTS.items():
        if match := re.fullmatch(part + link, text):
            return share, match[1]
    return (0, 100), text


def _checked(first: int, last: int) -> tuple[int, int] | None:
    """A year of zero is how databases say "unknown"."""
    return (first, last) if first <= last <= LATEST_YEAR and last != 0 else None
