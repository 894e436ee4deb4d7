"""Text as both back ends search it: folded, split and stemmed here, so that neither needs an analyser."""

import re
import unicodedata
from functools import lru_cache
from pathlib import PurePath

from mappings.work import Work

# Only Latin letters are respelt: transliterating other scripts would merge words that merely sound alike.
_LATIN = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Chinese characters, each a word by itself
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]{{1,60}}")
_STOP_WORDS = frozenset(["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "the", "to", "with"])


def fold(text: str) -> str:
    """Without case or accents: "Dürer" is "durer" and "Hammershøi" is "hammershoi"."""
    if text.isascii():
        return text.lower()
    from anyascii import anyascii

    bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _LATIN.sub(lambda letter: anyascii(letter[0]), bare).casefold()


@lru_cache(maxsize=1 << 17)
def _stem(word: str) -> str:
    from Stemmer import Stemmer

    return str(Stemmer("english", 0).stemWord(word))  # a stemmer cannot be shared between threads


def terms_of(text: str) -> list[str]:
    return list(map(_stem, _WORD.findall(fold(text))))


def query_terms(text: str) -> tuple[str, ...]:
    """The terms that a work must all have. Small words count only when there are no others."""
    words = _WORD.findall(fold(text))
    return tuple(dict.fromkeys(map(_stem, [word for word in words if word not in _STOP_WORDS] or words)))


def searchable_text(work: Work) -> str:
    """A work's terms, separated by spaces: its catalogue, labels and file name, and never a prediction."""
    labels = (label for column in work.labels.values() for label in column)
    return " ".join(terms_of(" ".join([*work.catalogue.values(), *labels, PurePath(work.file).stem])))
