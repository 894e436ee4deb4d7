import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.reading.catalogue.dates import is_circa, parse_date, shows_months

SPELLINGS = {
    (1608, 1608): "1608; 1608.0; 1608,00; c. 1608; c.1608; ca 1608; um 1608; [1608?]; 1608 (?); AD 1608; 1608 C.E.; "
    "１６０８; 1608-03; 03/1608; 16080305; spring 1608; 5. März 1608; 5 de marzo de 1608; 1608 March 3-9; "
    "12-15 March 1608; March-April 1608; March 3-9, 1608; 1608-03-05/09; 1608-03-05T10:00:00+01:00",
    (1550, 1552): "1550-52; 1550–1552; 1550/52; 1550-2; 1550 — 1552; c. 1550-c. 1552; 1550 to 1552; 1550 or 1552; "
    "between 1550 and 1552; from 1550 to 1552; 1550..1552; after 1550, before 1552; 1550-01-01/1552-12-31; "
    "3 May 1550 - 4 June 1552; 1550 bis 1552; 1.5.1550-4.6.1552; 1550 - 4 June 1552",
    (1598, 1602): "1598-02; 1598/1602",
    (1794, 1835): "1794, reprinted 1835; 1794/c.1830-5; 1794-6, published 1835",
    (1998, 1998): "1998-02",
    (1910, 1912): "1910-12",
    (1970, 1979): "1970s; 1970's; the 1970s; 1970er Jahre; 197-; [197-?]; 197?; 197u",
    (1960, 1979): "1960s-70s; 1960s-1970s",
    (1976, 1979): "late 1970s",
    (1500, 1599): "16th century; sixteenth century; 16th c.; 16. Jh.; XVIe siècle; siglo XVI; 16de eeuw; 1500s; 15--",
    (1566, 1599): "late 16th century; Late 16th-century; Ende 16. Jahrhundert; fin du XVIe siècle",
    (1533, 1599): "mid to late 16th century",
    (1550, 1599): "second half of the 16th century; 2. Hälfte 16. Jh.",
    (1575, 1599): "last quarter of the 16th century",
    (1400, 1599): "15th-16th century; 15th or 16th century",
    (1566, 1632): "late 16th-early 17th century; late 16th century - early 17th century",
    (None, 1520): "before 1520; vor 1520; pre-1520; not after 1520; 1520 or earlier; ?-1520; <1520",
    (1520, None): "after 1520; nach 1520; not before 1520; 1520-; 1520-?; 1520 or later; from 1520",
    (None, 1500): "before the 16th century",
    (-500, -500): "500 BC; 500 B.C.E.; 500 v. Chr.; 500 av. J.-C.; -500; -500.0",
    (-500, -450): "500-450 BC; 500 BC - 450 BC",
    (-500, -401): "5th century BC",
    (-500, -301): "5th-4th century BC",
    (-27, 14): "27 BC - AD 14; 27 BCE-14 CE",
    (50, 100): "50-100 AD",
    (-615, -605): "-615/-605; -615--605; -615 - -605; -0615/-0605; -615 to -605",
    (-300, -101): "III e II secolo a.C.; sec. III-II a.C.",
    (1619, 1619): "Nürnberg, 1619; Nürnberg 1619; 1619 Nürnberg; exhibited 1619; first published in 1619; Nel 1619; "
    "1619 (Baubeginn); Berlin, o. J. (1619?); 1619, printed later; datable to 1619; 1619 (c.); 1619 vers; "
    "gedruckt 1619; 1619 (2nd state); Antwerp: Plantin, 1619; en 1619; em 1619; Frankfurt am Main, 1619; "
    "1619, after Rubens",
    (1628, 1630): "1630 vers,1628 ou; tra il 1628 e il 1630; dal 1628 al 1630; in of na 1628 - ca. 1630; "
    "1628, cast before 1630; entre 1628 y 1630; von 1628 bis 1630; 1628, reworked and exhibited 1630",
    (1600, 1649): "first half of the 17th century; 1. H. 17. Jh.; erste Hälfte des 17. Jahrhunderts; "
    "1ère moitié 17e siècle; 17e siècle (1ère moitié); eerste helft 17e eeuw; eerste helft van de zeventiende eeuw; "
    "prima metà del '600; prima metà del Seicento; sec. XVII prima metà; primera mitad del siglo XVII; "
    "primeira metade do século XVII; 1.ª metade do séc. XVII; 17th century, first half",
    (
        1675,
        1699,
    ): "4e quart 17e siècle; letztes Viertel 17. Jh.; laatste kwart 17de eeuw; ultimo quarto del XVII secolo; "
    "último cuarto del s. XVII; último quartel do século XVII",
    (
        1666,
        1732,
    ): "limite 17e siècle 18e siècle; finales del siglo XVII - principios del XVIII; Ende 17./Anfang 18. Jh.",
    (1930, 1939): "années 1930; década de 1930; 1930-talet",
    (None, 1650): "1650 avant; 1650 (ante); spätestens 1650; in of voor 1650; przed 1650; Paris, vor 1650",
    (1804, None): "1804–after 1860; 1804 post; frühestens 1804; printed after 1804",
}
UNREADABLE = (
    "; n.d.; unknown; 0; 0000; 9999; 43831; 12/03/50; Mar-50; 1552-1550; 1550-40; 1.550; 1550.5; -1550; 16; no. 1550; "
    "1550 x 1200; after Rubens; 1,550; 1020 AH; 1020 (AH); 1550 ± 10; 1550s-40s; 99th century; 2nd state, no. 1550; "
    "acquired 1950; 1200 mm; edition of 1000; Meiji 12; room 101; 2000 years ago"
)


@pytest.mark.parametrize(
    ("text", "years"), [(t, years) for years, texts in SPELLINGS.items() for t in texts.split("; ")]
)
def test_dates_are_read_as_cataloguers_mean_them(text, years):
    assert parse_date(text) == years


@pytest.mark.parametrize("text", UNREADABLE.split("; "))
def test_what_is_not_surely_a_date_is_left_unread(text):
    assert parse_date(text) is None


@settings(derandomize=True, deadline=None)
@given(st.dates(datetime.date(1000, 1, 1), datetime.date(2099, 12, 31)))
def test_a_full_date_gives_its_year_in_any_spelling(day):
    spellings = "%Y-%m-%d|%Y/%m/%d|%d/%m/%Y|%m/%d/%Y|%d.%m.%Y|%d-%m-%Y|%d-%b-%Y|%B %d, %Y|%A, %d %B %Y|%Y, %B %d|%b %Y"
    for spelling in spellings.split("|"):
        for time in ("", " 00:00:00") if "%d" in spelling and "%Y," not in spelling else ("",):
            assert parse_date(day.strftime(spelling) + time) == (day.year, day.year), spelling


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"-/ .?s²٣", "15", "50", "0", "1550", " bc", "late ", "th century", "before "])))
def test_no_text_gives_a_backward_interval(pieces):
    first, last = parse_date("".join(pieces)) or (None, None)
    assert first is None or last is None or first <= last


def test_a_column_shows_whether_it_has_months_or_ranges():
    assert shows_months(["1906-08", "1909-05"])
    assert shows_months(["1906-08", "1906-08-14"])
    assert not shows_months(["1906-08", "1650"])
    assert not shows_months(["1906-08", "1906-08-14", "1550-52"])
    assert parse_date("1906-08/1911-12", months=True) == (1906, 1911)


def test_only_an_approximate_date_is_circa():
    assert all(map(is_circa, ["c. 1600", "um 1600", "1600 vers", "1600 (c.)", "1600~", "Paris, ca. 1600", "h. 1600"]))
    assert not any(map(is_circa, ["1600", "16th c.", "500 B.C.", "1600?", "1914, cast c.1965", "Caracas, 1900"]))


def test_a_reprint_of_unknown_date_leaves_the_end_open():
    assert parse_date("1650, reprinted 1702 or later") == (1650, None)
