"""The words of dates, in lower case and without accents: English, German, French, Dutch, Italian, Spanish, Portuguese.

A few more languages have their "before" and "after" here, as an unknown word beside a year is passed over.
"""


def any_word(listed: str) -> str:
    """A pattern for any of the comma-separated words, whole."""
    longest_first = sorted((word.strip() for word in listed.split(",")), key=len, reverse=True)
    return rf"(?<![a-z])(?:{'|'.join(longest_first)})(?![a-z])"


def _numbered(*spellings: str) -> dict[str, int]:
    return {word: number for number, words in enumerate(spellings, 1) for word in words.split()}


CIRCA = any_word(
    r"""circa, ca, cca, approx, approximately, about, around, um, etwa, gegen, vers, env, environ, autour de, omstreeks,
    omstr, rond, ongeveer, hacia, alrededor de, verso, verso il, intorno al, attorno al, cerca de, por volta de, ok,
    okolo, kolem, omkring, omkr, noin, c(?=\.? *\d), h(?=\.? *\d{3}), (?<=\d{4} )c, (?<=\d{4} \()c"""
)
FILLER = any_word(
    "probably, possibly, perhaps, wohl, anno, in, im, the, between, zwischen, entre, tussen, tra, fra, il, lo, el, het"
)
BEFORE = any_word(
    """before, not after, no later than, not later than, by, until, pre, prior to, ante, non post, vor, bis, spatestens,
    nicht nach, avant, pas apres, au plus tard, voor, of voor, niet na, uiterlijk, prima del, non dopo, entro, antes de,
    antes del, anterior a, hasta, ate, przed, pred, fore, for, ennen, innan"""
)
AFTER = any_word(
    """after, not before, no earlier than, not earlier than, since, from, post, non ante, nach, ab, seit, fruhestens,
    nicht vor, apres, pas avant, depuis, a partir de, na, of na, niet voor, vanaf, dopo, dal, non prima del, despues de,
    despues del, posterior a, desde, depois de, apos, po, efter, etter"""
)
OR_EARLIER = any_word("earlier, before, fruher, eerder, vroeger, avant, ante, prima, antes, vor, voor")
OR_LATER = any_word("later, after, present, onwards?, spater, apres, post, dopo, despues, depois, nach, na")
UNTIL = any_word("to, until, till, or, and, bis, oder, und, a, al, et, ou, tot, en, of(?= \\d{4}), e, y, o")
# Beside these a number is no year of the work's making, or is one of another calendar.
NOT_A_YEAR = any_word(
    """no, nr, number, inv, cat, plate, pl, page, p, fol, lot, box, neg, edition(?=-), copies,
    x, mm, cm, px, years?, ans, jahren, bp, ah, a h, h, hijri, hijra, hegira, sh, am, vs, be, samvat, acquired,
    purchased, bought, gift, bequeathed, erworben, acquis, verworven, born, died, geb, gest, digiti[sz]ed, scanned"""
)
MONTH = any_word(
    """jan, january, januar, januari, janvier, janv, gennaio, enero, janeiro, feb, february, februar, februari, fevrier,
    fevr, febbraio, febrero, fevereiro, mar, march, marz, mrz, maart, mars, marzo, marco, apr, april, avril, avr,
    aprile, abril, may, mai, mei, maggio, mayo, maio, jun, june, juni, juin, giugno, junio, junho, jul, july, juli,
    juillet, juil, luglio, julio, julho, aug, august, augustus, aout, agosto, sep, sept, september, septembre,
    settembre, septiembre, setembro, oct, okt, october, oktober, octobre, ottobre, octubre, outubro, nov, november,
    novembre, noviembre, novembro, dec, dez, december, dezember, decembre, dicembre, diciembre, dezembro,
    spring, summer, autumn, fall, winter"""
)
WEEKDAY = any_word("mon, tue, wed, thu, fri, sat, sun, monday, tuesday, wednesday, thursday, friday, saturday, sunday")
CENTURY = any_word(
    """century, centuries, cent, c, jahrhundert, jahrhunderts, jh, jhs, jhd, jhdt, jahrh, siecles?, s, eeuw, secol[oi],
    secc?, siglos?, seculos?"""
)
DECADE = any_word("annees, anni, anos, jaren, decada de, decennio")
BC = any_word("b *c(?: *e)?, v *chr, voor christus, av(?:ant)? *j[ -]*c, a *c, a de c, v *u *z")
AD = any_word("a *d, c *e, n *chr, na christus, ap(?:r|res)? *j[ -]*c, d *c, d de c")
OF = any_word("of, des, der, du, del, dell, della, de, do, da, van de, van")

# The share of a century or decade that a word means, in per cent. Early, mid and late are thirds: our choice.
PARTS = {
    any_word(
        """early, beginning, start, anfang, anf, beginn, fruhe[sn]?, debut, begin, vroege?, inizio?, primi, principios?,
        comienzos?, inicios?"""
    ): (0, 33),
    any_word("mid, middle, mitte, milieu, midden, meta, mediados, meados"): (33, 66),
    any_word("late, end, ende, spate[sn]?, fin, einde?, laat, fine, finales, final, finais, fim, fins"): (66, 100),
}
FRACTIONS = _numbered(
    "",
    "half halfte h moitie helft meta mitad metade",
    "third drittel tiers derde terzo tercio terco",
    "quarter viertel quart kwart quarto cuarto quartel",
    *[""] * 5,
    "decade jahrzehnt decennie decennium decennio decada",
)
LAST = any_word("last, final, letzte[sn]?, dernier, derniere, laatste, ultim[oa]")
_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi"
NUMBERS = _numbered(*_NUMERALS.split()) | _numbered(
    "first erste erstes ersten premier premiere eerste primo prima primer primero primera primeiro primeira",
    "second zweite zweites zweiten seconde deuxieme tweede secondo seconda segundo segunda",
    "third dritte drittes dritten troisieme derde terzo terza tercer tercero tercera terceiro terceira",
    "fourth vierte viertes vierten quatrieme vierde quarto cuarto",
    *("fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth", "thirteenth dertiende"),
    *("fourteenth veertiende", "fifteenth vijftiende", "sixteenth zestiende", "seventeenth zeventiende"),
    *("eighteenth achttiende", "nineteenth negentiende", "twentieth twintigste"),
)
ORDINAL_ENDINGS = "st|nd|rd|th|d|eme|ieme|me|ere|er|re|e|de|ste|o|a|°"
ITALIAN_CENTURIES = _numbered("", "due", "tre", "quattro", "cinque", "sei", "sette", "otto", "nove")  # Seicento: 1600s
