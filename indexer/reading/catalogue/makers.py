"""Who made a work, and how surely: "after Rubens" is not by Rubens.

A word such as "studio" or "school" qualifies a name only with its "of", or when punctuation sets it apart, so that
Studio Alchimia and the Italian School stay names. A comma alone never parts two makers: "Blake, Robert" is one.
"""

import re
import unicodedata

Maker = tuple[str, str | None]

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
_ALSO_NAMES = ("segundo",)  # a first name too, so before a name it counts in lower case only


def _plain(text: str) -> str:
    """Lower case without accents, letter for letter, so that positions hold in the original."""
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
_LIFE = r" ?\([^()]*\d{2}[^()]*\)"  # "(Flemish, 1577-1640)"


def makers_of(cell: str) -> list[Maker]:
    """Each name in a cell, with its qualifier in English, or None where the work is by that maker."""
    makers: list[Maker] = []
    for entry in re.split(r"\||[;\n](?![^()]{0,200}\))", unicodedata.normalize("NFC", cell)):
        entry = " ".join(entry.split())
        if len(entry) > MAX_CHARACTERS:
            makers.append((entry, None))
            continue
        for credit in _credits(re.sub(_LIFE, "", entry)):
            makers += _read_credit(credit)
    return list(dict.fromkeys(maker for maker in makers if maker[0]))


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
