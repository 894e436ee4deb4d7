"""Dates as cataloguers write them, read as the earliest and latest year.

The whole text must be understood, or none of it is: picking the numbers out of "2nd state, no. 1550" misreads.
Years before Christ are negative, so 500 BC is -500. "c." and "?" do not widen a date: by how much would be a guess.
"""

import re
import unicodedata

Years = tuple[int | None, int | None]

LATEST_YEAR = 2100  # a larger number is a serial number, or a year in another calendar
MAX_CHARACTERS = 200


def _words(listed: str) -> str:
    """A pattern for any of the comma-separated words, whole."""
    return rf"(?<![a-z])(?:{'|'.join(word.strip() for word in listed.split(','))})(?![a-z])"


_HEDGE = _words(
    """circa, ca, cca, approx, approximately, about, around, probably, possibly, perhaps, um, etwa, wohl, vers, env,
    omstreeks, rond, hacia, verso, cerca de, dated, published, printed, reprinted, reissued, made, executed, painted,
    engraved, anno, in, the, between, zwischen, entre, tussen, tra"""
)
_MONTH = _words(
    """jan, january, januar, januari, janvier, janv, gennaio, enero, janeiro, feb, february, februar, februari, fevrier,
    fevr, febbraio, febrero, fevereiro, mar, march, marz, mrz, maart, mars, marzo, marco, apr, april, avril, avr,
    aprile, abril, may, mai, mei, maggio, mayo, maio, jun, june, juni, juin, giugno, junio, junho, jul, july, juli,
    juillet, juil, luglio, julio, julho, aug, august, augustus, aout, agosto, sep, sept, september, septembre,
    settembre, septiembre, setembro, oct, okt, october, oktober, octobre, ottobre, octubre, outubro, nov, november,
    novembre, noviembre, novembro, dec, dez, december, dezember, decembre, dicembre, diciembre, dezembro,
    spring, summer, autumn, fall, winter"""
)
_WEEKDAY = _words("mon, tue, wed, thu, fri, sat, sun, monday, tuesday, wednesday, thursday, friday, saturday, sunday")
_BEFORE = _words("before, not after, no later than, by, until, pre, ante, vor, bis, avant, voor, prima del, antes de")
_AFTER = _words("after, not before, no earlier than, since, from, post, nach, ab, apres, na, dopo il, dopo, despues de")
_UNTIL = _words("to, until, till, or, and, bis, oder, und, a, et, ou, tot, en, of(?= \\d{4}), e, y, o")
_CENTURY = _words("century, centuries, cent, c, jahrhundert, jahrhunderts, jh, jhd, siecle, eeuw, secolo, sec, siglo")
_BC = _words("b *c(?: *e)?, v *chr, av *j[ -]*c, a *c")
_AD = _words("a *d, c *e, n *chr, apr? *j[ -]*c, d *c")
_DAY = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th|er)?"
_DAYS = rf"{_DAY}(?: ?[-/] ?{_DAY})?(?!\d)"
_DAY_AND_MONTH = rf"(?:{_DAYS}[-./ ]*(?:of |de )?{_MONTH}|{_MONTH}(?:[-./ ]*{_DAYS})?)\.?"
_TIME = r"(?:[t ,]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d)?)?"

# The share of a century or decade that a qualifier means, in per cent. Early, mid and late are thirds: our choice.
_PARTS = {
    _words("early, beginning, anfang, fruhes, debut, begin, vroeg, inizio, principios"): (0, 33),
    _words("mid, middle, mitte, milieu, midden, meta, mediados"): (33, 66),
    _words("late, end, ende, spates, fin, eind, laat, fine, finales"): (66, 100),
}
_FRACTIONS = {"half": 2, "halfte": 2, "moitie": 2, "helft": 2, "third": 3, "drittel": 3, "quarter": 4, "viertel": 4}
_ORDINALS = (  # noqa: SIM905
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth "
    "sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi".split()  # noqa: SIM905
_NUMBERS = {word: number for words in (_ORDINALS, _NUMERALS) for number, word in enumerate(words, 1)}
_ORDINAL = rf"(\d\d?|{'|'.join(_NUMBERS)})(?:st|nd|rd|th|eme|er|re|e|de|ste|o|°)?"

# Full dates, each reduced to its year. Which number is the day and which the month does not matter.
_FULL_DATES = (
    rf"(?<![\d.])(\d{{4}})([-/.:]) ?(?:0?\d|1[0-2])\2 ?{_DAY}(?!\d)(?:/{_DAY}(?![-/.\d]))?{_TIME}",
    rf"(?<![\d.])(?:{_DAY}([-/.]) ?)?{_DAY}[-/.] ?(\d{{4}})(?!\d){_TIME}",
    rf"(?<!\d)(?:{_WEEKDAY}[., ]*)?(?:{_DAY_AND_MONTH} ?[-/] ?)?{_DAY_AND_MONTH}[-.,/ ]*(?:de )?(\d{{4}}){_TIME}",
    rf"(\d{{4}})[-, ]+{_DAY_AND_MONTH}(?: ?[-/] ?{_DAY_AND_MONTH})?",
    r"^(\d{4})(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])$",
    r"^(-?\d{4}|-?\d{3}(?=\.0$))[.,]0+$",
)
# Librarians write the 1550s as "155-", "155?" or "155u", and the century as "15--".
_UNKNOWN_DIGITS = r"(?<![-/\d])(?:(1\d\d|20\d)[-?ux_]|(1\d|20)[-?ux_.]{2})(?=[?\])]*$)"


def parse_date(text: str) -> Years | None:
    """The earliest and latest year, with None for an open end; None if the text cannot be read with certainty."""
    if len(text) > MAX_CHARACTERS:
        return None
    if len(text) == 4 and text.isdecimal():
        return _checked(int(text), int(text))
    text = _simplify(text)
    if match := re.fullmatch(rf"{_AFTER} (.+?)[-,; ]+{_BEFORE} (.+)|from (.+)-(.+)", text):
        return _closed("-".join(filter(None, match.groups())))
    if match := re.fullmatch(rf"(?:{_BEFORE}[- ]*|<=? ?|\.\./?)(.+)|(.+)-(?:earlier|before)", text):
        years = _closed(match[1] or match[2])
        return years and (
            None,
            years[0] if text.startswith(("before", "pre")) and _period(match[1] or "") else years[1],
        )
    if match := re.fullmatch(rf"(?:{_AFTER}[- ]*|>=? ?)(.+)|(.+?)(?:-|-later|-after|-present| onwards?|/?\.\.)", text):
        years = _closed(match[1]) if match[1] else _closed(match[2]) or _stages(match[2])
        return years and (
            years[1] if text.startswith(("after", "post")) and _period(match[1] or "") else years[0],
            None,
        )
    return _closed(text) or _stages(text)


def _stages(text: str) -> tuple[int, int] | None:
    """A date such as "1825, reprinted 1874" runs from the first stage of the work's making to the last."""
    stages = [_closed(stage) for stage in re.split("[,;] |/", text)]
    known = [stage for stage in stages if stage]
    return (known[0][0], max(last for _, last in known)) if stages == sorted(known) else None


def _simplify(text: str) -> str:
    """Lower case without accents, hedges or days and months; every word or dash that joins two dates becomes "-"."""
    text = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    text = " ".join(re.sub("[‐-―−]", "-", text).split())
    for pattern in _FULL_DATES:
        text = re.sub(pattern, lambda match: max(match.groups(""), key=len), text)
    text = re.sub(_UNKNOWN_DIGITS, _spell_out, text)
    text = re.sub(r"^\? ?-", "until ", re.sub(r"(?<=\d)\.\.(?=\d)", "-", text))
    text = re.sub(r"(?<!\.)\.(?![.\d])|(?<=[a-z])\.|[?~()\[\]]|^±", " ", text)
    text = re.sub(_AD, " ad ", re.sub(_BC, " bc ", text))
    text = re.sub(rf"{_HEDGE}|{_words('c')}(?= *\d)", " ", text)
    text = re.sub(rf"(?<=\S) +{_UNTIL} ", "-", " ".join(text.split()))
    return re.sub(r" ?([-/])[- ]*", r"\1", text)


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
    if century := re.search(rf"{_ORDINAL}[- ]?({_CENTURY})", last):
        # "15th-16th century" and "mid to late 16th century" leave words out of their first half.
        bare, era = (first[:-3], first[-3:]) if first.endswith((" bc", " ad")) else (first, "")
        start = _period(f"{bare} century{era}") or _period(f"{bare} {century[0]}{era}") or start
    return (start[0], end[1]) if start and end and start[0] <= end[0] else None


def _period(text: str) -> tuple[int, int] | None:
    """A year, a decade or a century, or a part of one."""
    before_christ = text.endswith(" bc")
    bare = re.sub("^ad | ad$| bc$", "", text)
    # "-1550" is left unread: it means "until 1550" as often as 1550 BC.
    if re.fullmatch(r"\d{3,4}|-0?\d{3}" if bare == text else r"\d{1,5}", bare):
        return (-int(bare), -int(bare)) if before_christ else (int(bare), int(bare))
    (low, high), bare = _part(bare)
    if match := re.fullmatch(r"(\d{2,3}0)(?:['’]?s|er(?: jahre)?)", bare):
        start, length = int(match[1]), 100 if match[1].endswith("00") and match[1] != "2000" else 10
    elif match := re.fullmatch(rf"{_ORDINAL}[- ]?{_CENTURY}|{_CENTURY} {_ORDINAL}", bare):
        number = match[1] or match[2]
        start, length = 100 * ((_NUMBERS.get(number) or int(number)) - 1), 100
    else:
        return None
    if before_christ:
        start = -start - length + (length == 10)
    return start + length * low // 100, start + length * high // 100 - 1


def _part(text: str) -> tuple[tuple[int, int], str]:
    """Split "late" or "first half of" from what follows, as a share in per cent."""
    link = r"[- ]+(?:(?:of|des|du|del|de) )?(.+)"
    for words, share in _PARTS.items():
        if match := re.fullmatch(words + link, text):
            return share, match[1]
    if match := re.fullmatch(rf"(?:last|{_ORDINAL}) ({'|'.join(_FRACTIONS)}){link}", text):
        count = _FRACTIONS[match[2]]
        which = _NUMBERS.get(match[1]) or int(match[1] or count)
        if 1 <= which <= count:
            return (100 * (which - 1) // count, 100 * which // count), match[3]
    return (0, 100), text


def _checked(first: int, last: int) -> tuple[int, int] | None:
    """A year of zero is how databases say "unknown"."""
    return (first, last) if first <= last <= LATEST_YEAR and last != 0 else None
