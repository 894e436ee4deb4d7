"""Text as both back ends search it: folded, split and stemmed here."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import PurePath
from typing import Any

from mappings.work import Work

# Only Latin letters are respelt: transliterating other scripts would merge words that merely sound alike.
_LATIN = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
_ACCENT = re.compile("[\u0300-\u036f]")
# Kana, Chinese characters and Hangul syllables: each is a term, and a word is a phrase of them.
_UNSPACED = "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_WORD = re.compile(f"[{_UNSPACED}]+|[^\\W_{_UNSPACED}]{{1,60}}")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_ENTITY = re.compile(r"&#?\w+;")
_SUPPLIED = re.compile(r"[\[(<⟨]([^\W\d_]+)[\])>⟩]")  # letters that an editor has added, as in Ge[or]gius
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
GAP = "¦"  # a term that no text has, so that no phrase runs from one cell or unspaced word into the next


def fold(text: str) -> str:
    """Without case or accents: "Dürer" is "durer" and "Hammershøi" is "hammershoi"."""
    if text.isascii():
        return text.lower()
    from anyascii import anyascii

    bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _LATIN.sub(lambda letter: anyascii(letter[0]), bare).casefold()


@lru_cache(maxsize=1 << 17)
def name_key(name: str) -> tuple[str, ...]:
    """The same for "Rubens, Peter Paul" and "peter paul rubens"."""
    return tuple(sorted(re.findall(r"\w+|\?", fold(name))))


@lru_cache(maxsize=1 << 17)
def _stem(word: str) -> str:
    from Stemmer import Stemmer

    return str(Stemmer("english", 0).stemWord(word))  # a stemmer cannot be shared between threads


@cache
def _simplest(character: str) -> str:
    """Old, Japanese and simplified forms are one: 廣, 広 and 广."""
    for converter in _converters():
        character = converter.convert(character)
    return character


@cache
def _converters() -> list[Any]:
    from opencc import OpenCC

    return [OpenCC("jp2t"), OpenCC("t2s")]


def is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(f"[{_UNSPACED}]", word) is not None


def spellings_of(text: str) -> list[list[str]]:
    """The folded words of a text: as it stands, then with umlauts written out and editors' brackets closed up."""
    plain = _cleaned(text)
    closed = _SUPPLIED.sub(r"\1", plain)
    spellings = dict.fromkeys([plain, closed, closed if closed.isascii() else closed.translate(_WRITTEN_OUT)])
    return [list(words) for words in dict.fromkeys(tuple(_WORD.findall(fold(one))) for one in spellings)]


def _cleaned(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).lower()


def terms_of(words: Sequence[str]) -> list[str]:
    terms: list[str] = []
    for word in words:
        if is_unspaced(word):
            terms += [GAP] * bool(terms and is_unspaced(terms[-1])) + [*map(_simplest, word)]
        else:
            terms.append(_stem(word))
    return terms


@lru_cache(maxsize=1 << 14)  # most cells come again and again
def indexed_text(text: str) -> str:
    """Each spelling's terms, then the words that stemming or folding changed, for prefixes and for Kibana."""
    spellings = spellings_of(text)
    runs = [terms_of(words) for words in spellings]
    whole = {word for words in (*spellings, _WORD.findall(_cleaned(text))) for word in words if not is_unspaced(word)}
    runs += [[word] for word in sorted(whole.difference(*runs))]
    return f" {GAP} ".join(" ".join(run) for run in runs if run)


def searchable_text(work: Work) -> str:
    """A work's terms, separated by spaces: its catalogue, labels, notes, sets and file name, and never a prediction."""
    labels = (label for column in work.labels.values() for label in column)
    texts = [*work.catalogue.values(), *labels, *notation_texts(work), PurePath(work.file).stem]
    texts += [*(note["text"] for note in work.notes or ()), *(work.sets or ())]
    return f" {GAP} ".join(filter(None, map(indexed_text, texts)))


def notation_texts(work: Work) -> list[str]:
    """In every language, of the notations that are not predictions."""
    return [
        text
        for column, notations in (work.iconclass or {}).items()
        for value, notation in notations.items()
        if value not in work.predicted.get(column, ())
        for text in notation["text"].values()
    ]
