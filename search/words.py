"""Words as people type them: "a phrase", -not, this OR that, and annunc*."""

import re
from dataclasses import dataclass
from itertools import chain, islice, product
from typing import Self

from mappings.text import GAP, indexed_text, is_unspaced, spellings_of, terms_of
from search.backends.protocol import Clauses

MAX_MEANINGS = 4  # texts that OR can make of one query, each of which passes through the text network
MAX_NAME_LENGTH = 8  # characters of an unspaced word that may be two, such as a family name and a given one

_QUOTES = '"“”„«»「」'
_ITEM = re.compile(f"(-(?=[{_QUOTES}]|[^\\W\\d]))?(?:[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|([^\\s{_QUOTES}]+))")
_STOP_WORDS = frozenset(["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "the", "to", "with"])


@dataclass(frozen=True)
class Words:
    wanted: Clauses
    unwanted: tuple[str, ...]  # phrases
    meanings: tuple[str, ...]  # what a picture may show instead; none where the very letters are asked for

    @classmethod
    def parse(cls, typed: str) -> Self:
        groups: list[list[tuple[str, bool]]] = []  # each of alternatives, with whether they are quoted
        unwanted: list[str] = []
        items, joining = _ITEM.findall(typed), False
        for at, (minus, quoted, bare) in enumerate(items):
            if minus:
                unwanted += _phrases(quoted or bare)
            elif bare == "OR" and groups and at < len(items) - 1:
                joining = True
                continue
            elif joining:
                groups[-1].append((quoted or bare, bool(quoted)))
            else:
                groups.append([(quoted or bare, bool(quoted))])
            joining = False
        clauses: list[tuple[str, ...]] = []
        small: list[tuple[str, ...]] = []  # words such as "the" count only when there are no others
        for (text, quoted), *others in groups:
            if quoted or others or text.endswith("*"):
                clauses.append(tuple(one for choice, _ in [(text, quoted), *others] for one in _phrases(choice)))
                continue
            spellings = spellings_of(text)  # words with only punctuation between them need not stand together
            if len({*map(len, spellings)}) > 1:
                clauses.append(_phrases(text))
                continue
            for forms in zip(*spellings, strict=True):
                (small if forms[0] in _STOP_WORDS else clauses).append(
                    tuple(dict.fromkeys(chain(*map(_phrases, forms))))
                )
        wanted = tuple(dict.fromkeys(filter(None, clauses))) or tuple(dict.fromkeys(small))
        literal = not wanted or any(quoted or text.endswith("*") for group in groups for text, quoted in group)
        texts = (" ".join(text for text, _ in choice) for choice in product(*groups))
        return cls(wanted, tuple(unwanted), () if literal else tuple(islice(texts, MAX_MEANINGS)))

    def are_in(self, text: str) -> bool:
        """Whether the text has any of the wanted phrases."""
        terms = f" {indexed_text(text)} "
        return any(f" {phrase} ".replace("* ", "") in terms for clause in self.wanted for phrase in clause)


def _phrases(text: str) -> tuple[str, ...]:
    """The runs of terms that count as this text."""
    found = []
    for words in filter(None, spellings_of(text)):
        terms = terms_of(words)
        if text.endswith("*") and len(words) == 1 and not is_unspaced(words[0]):
            found.append(f"{words[0]}*")
            continue
        found.append(" ".join(terms))
        if len(words) == 1 and len(terms) <= MAX_NAME_LENGTH:
            found += [" ".join([*terms[:at], GAP, *terms[at:]]) for at in range(2, len(terms) - 1)]
    return tuple(dict.fromkeys(found))
