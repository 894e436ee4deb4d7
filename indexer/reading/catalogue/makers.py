"""Who made a work, and how surely: "after Rubens" is not by Rubens.

A word such as "studio" or "school" qualifies a name only with its "of", or when punctuation sets it apart, so that
Studio Alchimia and the Italian School stay names. A comma alone never parts two makers: "Blake, Robert" is one.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from mappings.text import name_key

Maker = tuple[str, str | None]

IN_NAMES = ";,.-/: "  # a name or its brackets may hold these
MAX_CHARACTERS = 500  # a longer entry is prose, and is kept whole

# Phrases that may stand straight before a name.
_PHRASES = {
    "after": """after, copy after, copy of, nach, kopie nach, naar, kopie naar, naar ontwerp van, naar schilderij van,
        naar prent van, naar tekening van, d'après, copie d'après, copie de, copia da, copia di, copia de, derivato da,
        según, a partir de, segundo""",
    "attributed to": """attributed to, attributed, attrib. to, attr. to, attrib., attr., ascribed to, zugeschrieben,
        zugeschr., toegeschreven aan, toegeschreven, attribué à, attribuée à, attribué, attribuito a, attribuita a,
        attribuito, atribuido a, atribuida a, atribuido""",
    "formerly attributed to": """formerly attributed to, formerly attributed, formerly ascribed to, formerly,
        previously attributed to, ehemals zugeschrieben, früher zugeschrieben, voorheen toegeschreven aan,
        anciennement attribué à, già attribuito a, antes atribuido a, anteriormente atribuido a""",
    "published by": """published by, publisher, printed by, printer, issued by, uitgever, drukker, Verleger, Verlag,
        Drucker, éditeur, imprimeur, editore, stampatore, impresor, excudit, exc., excud.""",
    "possibly": "possibly, possibly by, perhaps, vielleicht, mogelijk, peut-être, forse, posiblemente, possivelmente",
    "probably": "probably, probably by, wohl, waarschijnlijk, probablement, probabilmente, provavelmente",
    "manner of": "in the manner of, in the style of, in der Art von, in der Art des, à la manière de, a la manera de",
}
# Nouns that need an "of" before a name.
_NOUNS = {
    "workshop of": "workshop, studio, Werkstatt, atelier, werkplaats, bottega, taller, obrador, oficina",
    "circle of": "circle, Umkreis, Kreis, omgeving, kring, entourage, cercle, cerchia, ambito, círculo, entorno",
    "school of": "school, Schule, école, scuola, escuela, escola",
    "follower of": "follower, followers, Nachfolger, Nachfolge, navolger, suiveur, seguace, seguidor",
    "pupil of": "pupil, Schüler, leerling, élève, allievo, discípulo",
    "manner of": "manner, style, Manier, Art, Stil, stijl, trant, manière, maniera, stile, manera, maneira, estilo",
    "imitator of": "imitator, Nachahmer, imitateur, imitatore, imitador",
    "after": "copy, Kopie, copie, copia",
}
# What someone did. It is no part of the name.
_ROLES = """artist, author, maker, creator, print made, printmaker, made, engraver, engraved, etcher, etched, painter,
    painted, draughtsman, draftsman, drawn, designer, designed, lithographer, lithographed, woodcutter, block cut,
    photographer, illustrator, sculptor, Künstler, Stecher, Radierer, Maler, Zeichner, Formschneider, Lithograf,
    gestochen, prentmaker, graveur, etser, schilder, tekenaar, ontwerper, vervaardiger, kunstenaar, fotograaf, peintre,
    dessinateur, gravé, auteur, incisore, pittore, disegnatore, autore, grabador, pintor, dibujante, gravador, autor,
    fecit, fec., sculpsit, sculp., sc."""
_MADE = "prints?|copy|copied|engraved|engraving|etched|etching|woodcut|lithograph|made|drawn|Kopie|Stich|gravé|gravure"
_MODEL = """design|drawing|painting|print|picture|original|composition|model|sketch|engraving|work|Entwurf|Vorlage|
    Zeichnung|Gemälde|Vorbild|Stich|ontwerp|schilderij|tekening|prent|voorbeeld|dessin|tableau|peinture|modèle|disegno|
    dipinto|invenzione|dibujo|pintura|desenho"""
_ALSO_NAMES = ("segundo",)  # a first name too, so before a name it counts in lower case only


def _plain(text: str) -> str:
    """Lower case without accents, letter for letter, so that positions hold in the original."""
    if text.isascii():
        return text.lower()
    return "".join(unicodedata.normalize("NFD", letter)[0].lower() for letter in text).replace("’", "'")


def _by_word(listed: dict[str, str]) -> dict[str, str]:
    return {_plain(word.strip()): qualifier for qualifier, words in listed.items() for word in words.split(",")}


def _any_of(words: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_BY_PHRASE, _BY_NOUN = _by_word(_PHRASES), _by_word(_NOUNS)
_QUALIFIERS = _BY_PHRASE | _BY_NOUN | {"da": "after", "?": "possibly"}  # before a name, "da" may be part of it
_OF = r"(?:(?:of|von|des|van|de|du|di|del|do|da)\b|d')"
_LEAD = rf"(?:{_any_of(_BY_PHRASE)})(?![^\s:])|(?:{_any_of(_BY_NOUN)})(?: {_OF}|:)|(?:werkstatt|umkreis|nachfolger) "
_APART = rf"({_any_of(_QUALIFIERS)})(?: {_OF})?"
_BRACKETED = rf" ?[(\[]{_APART}[)\]]"
_TRAILING = rf"(?:, ?| [-–] |-(?=werkstatt|umkreis|schule|nachfolge)| (?=zugeschr|werkstatt|umkreis|attr)){_APART}$"
_AND = r"(?:and|&|und|en|et|e|y)"
_WITH_WORKSHOP = rf",? \(?{_AND} (?:his |her |seine |zijn |son |su )?({_any_of(_BY_NOUN)})\)?$"
_NEXT_MAKER = rf"(?:,| {_AND}| or) (?=(?:{_LEAD}) ?[^\s(])| \(?(?=(?:after|nach|naar|d'apres) [^\s(])"
_ROLE = _any_of(_by_word({"": _ROLES}))
_YEARS = r"(?:(?:ca?|b|d|fl|born|died|active|approximately)\.? ?)*\d{3,4}\??(?: ?[-–/] ?(?:(?:ca?\.? ?)?\d{2,4}\??)?)*"
_A_MODEL = rf"(?: (?:an?|the|een|eine[mr]?|une?|uno?|uma?))? (?:{'|'.join(_plain(_MODEL).replace('|', ' ').split())})s?"
# In order, these leave names and qualifiers.
_REWRITES = (
    (rf"(?:(?<![^(\[,])|(?<=, ))(?:{_plain(_MADE)}) (?=(?:after|nach|naar|d'apres)\b)", ""),
    (rf"\b(?:after|nach|naar|d'apres|da|segun|segundo){_A_MODEL} (?:by|of|von|van|de|di)\b", "after"),
    (r"\bafter(?: \(\?\)|\?)", "after"),
    (r",? \(?(?:invenit|inv\.|inventor|pinxit|pinx\.|delineavit|del\.)\)?$", " (after)"),
    (rf"^(?:{_ROLE})(?: (?:and|&) (?:{_ROLE}|published))?(?: (?:by|von|par|door)\b:?| ?:) ?", ""),
    (
        rf",? ?[(\[](?:{_ROLE})(?:[,/] ?(?:{_ROLE}))*[)\]]|(?:, ?(?:{_ROLE})\.?)+$| (?:fecit|sculpsit|sculp\.|fec\.)$",
        "",
    ),
    (rf", ?{_YEARS}\.?(?=,|$| \()| \d{{4}} ?[-–] ?\d{{4}}$", ""),
)


def makers_of(cell: str, separators: str = "") -> list[Maker]:
    """Each name in a cell, with its qualifier in English, or None where the work is by that maker."""
    makers: list[Maker] = []
    cell = cell.translate({ord(mark): "|" for mark in separators if mark not in IN_NAMES})
    for entry in re.split(r"\||[;\n](?![^()]{0,200}\))", unicodedata.normalize("NFC", cell)):
        entry = " ".join(entry.split())
        if len(entry) > MAX_CHARACTERS:
            makers.append((entry, None))
            continue
        for credit in _credits(_bare(entry)):
            makers += _read_credit(credit)
    return list(dict.fromkeys(maker for maker in makers if maker[0]))


def with_qualifiers(name: str, said: Iterable[str]) -> str:
    """The name with those of the words, from columns of their own, that qualify it."""
    return name and name + "".join(f" ({word.strip()})" for word in said if _is_qualifier(word.strip()))


@lru_cache(maxsize=1024)
def _is_qualifier(word: str) -> bool:
    return any(name == "name" and qualifier for name, qualifier in makers_of(f"name ({word})"))


def usual_spellings(uses: Mapping[str, int]) -> dict[str, str]:
    """For names that differ only in case, accents or order, the commonest spelling, where it is another."""
    groups = defaultdict(list)
    for name in sorted(uses, key=lambda name: (-uses[name], name.islower() or name.isupper(), name.isascii(), name)):
        groups[name_key(name)].append(name)
    usual: dict[str, str] = {}
    for group in groups.values():
        surnames = {name: name_key(name.partition(",")[0]) for name in group if "," in name}
        # "James, Thomas" is not "Thomas, James", though "Gogh, Vincent van" is "van Gogh, Vincent".
        if all({*one} & {*other} for one in surnames.values() for other in surnames.values()):
            usual |= dict.fromkeys(group[1:], group[0])
    return usual


def _bare(entry: str) -> str:
    """Without roles and life dates, and with one wording of "after"."""
    entry = re.sub(r" ?\(([^()]*\d{2}[^()]*)\)", _qualifiers_among, entry)  # "(Flemish, 1577-1640)"
    for pattern, plain in _REWRITES:
        for match in reversed(list(re.finditer(pattern, _plain(entry)))):
            entry = entry[: match.start()] + plain + entry[match.end() :]
    return entry


def _qualifiers_among(bracket: re.Match[str]) -> str:
    pieces = (_bare(piece.strip()) for piece in re.split("[;,]", bracket[1]))
    return "".join(f" ({piece})" for piece in pieces if re.fullmatch(_APART, _plain(piece)))


def _credits(entry: str) -> list[str]:
    """Part "Vorsterman after Rubens" where the second name's qualifier begins."""
    plain, credits, start = _plain(entry), [], 0
    for joint in re.finditer(_NEXT_MAKER, plain):
        before, rest = entry[start : joint.start()], plain[joint.end() :]
        has_name = _leading(before)[0] and not re.fullmatch(_APART, _plain(before))
        if has_name and _leading(entry[joint.end() :])[1] and not re.match(rf"{_APART}(?:$|[)\]])", rest):
            credits.append(before)
            start = joint.end()
    last = entry[start:]
    return [*credits, last.removesuffix(")") if last.count(")") > last.count("(") else last]


def _leading(credit: str) -> tuple[str, list[str]]:
    """What follows the qualifiers that open a credit, and those qualifiers."""
    qualifiers = []
    while match := re.match(rf"{_BRACKETED}|{_LEAD}", plain := _plain(credit)):
        if match[0] in _ALSO_NAMES and credit[0].isupper():
            break
        word = re.search(_any_of(_QUALIFIERS), plain)
        qualifiers += [_QUALIFIERS[word[0]]] if word else []
        credit = credit[match.end() :].lstrip(" :")
    return credit, qualifiers


def _read_credit(credit: str) -> list[Maker]:
    name, qualifiers = _leading(credit.strip(" ,"))
    if shared := re.search(_WITH_WORKSHOP, _plain(name)):
        name = name[: shared.start()]
    while match := re.search(rf"{_BRACKETED}|{_TRAILING}| ?(\?)$", _plain(name)):
        qualifiers.append(_QUALIFIERS[next(filter(None, match.groups()))])
        name = name[: match.start()] + name[match.end() :]
    name = name.strip(" ,")
    # In "possibly after Rubens", the distance from the maker says more than the doubt.
    qualifier = next((one for one in qualifiers if one in _NOUNS), qualifiers[0] if qualifiers else None)
    return [(name, qualifier), (name, _BY_NOUN[shared[1]])] if shared else [(name, qualifier)]
