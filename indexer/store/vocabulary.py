"""Labels, and label columns, have identities apart from their spelling.

An identity is the key of the first name, so that colleagues' collections agree on it without consulting each other.
Renaming joins identities, and is replayed from the log.
"""

import unicodedata
from collections.abc import Iterable
from itertools import count


def key_of(name: str) -> str:
    """Names that differ only in case or spacing are one."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


class Vocabulary:
    """The labels of one column, or the label columns themselves. `catalogued` are as the catalogue now spells them."""

    def __init__(self, catalogued: Iterable[str]) -> None:
        self._catalogued = {key_of(name): name for name in catalogued}
        self._parents: dict[str, str] = {}
        self._successors: dict[str, str] = {}  # by a key that the catalogue gave up, the one that took its place
        self._chosen: dict[str, str] = {}  # by root: names that people gave, which outrank the catalogue's
        self._mentioned: dict[str, str] = {}  # and names for what the catalogue does not have
        self._names: dict[str, str] | None = None

    def root(self, identity: str) -> str:
        while identity in self._parents:
            identity = self._parents[identity]
        return identity

    def in_catalogue(self, typed: str) -> str:
        """The identity of a catalogue's name. One that returns beside its own successor is something new."""
        key = key_of(typed)
        return self.root(f"{key}#2" if self._successors.get(key) in self._catalogued else key)

    @property
    def names(self) -> dict[str, str]:
        """By root."""
        if self._names is None:
            catalogued = {self.in_catalogue(name): name for name in self._catalogued.values()}
            self._names = self._mentioned | catalogued | self._chosen
        return self._names

    def name(self, identity: str, otherwise: str) -> str:
        return self.names.get(self.root(identity), otherwise)

    def identify(self, name: str, new: bool = False) -> str:
        """What now has this name, else what once had it or, if it is `new`, an identity that nothing has had."""
        key = key_of(name)
        if key_of(self.name(key, "")) == key:
            return self.root(key)
        if found := [root for root, known in self.names.items() if key_of(known) == key]:
            return found[0]
        candidates = (key if number == 1 else f"{key}#{number}" for number in count(1))
        return next(self.root(one) for one in candidates if not new or self.root(one) not in self.names)

    def mention(self, identity: str, name: str) -> None:
        self._mentioned.setdefault(self.root(identity), name)
        if self._names is not None:
            self._names.setdefault(self.root(identity), name)

    def join(self, child: str, parent: str, name: str, chosen: bool) -> None:
        """Make two identities one, under a name that a person has `chosen` or that the catalogue has."""
        child, parent = self.root(child), self.root(parent)
        if child != parent:
            self._parents[child] = parent
            self._mentioned.pop(child, None)
            if child in self._chosen:
                self._chosen.setdefault(parent, self._chosen.pop(child))
        (self._chosen if chosen else self._mentioned)[parent] = name
        self._names = None

    def respell(self, identity: str, successor: str, old: str, new: str) -> None:
        self.join(successor, identity, new, chosen=False)
        self._successors[key_of(old)] = key_of(new)
        self._successors.pop(key_of(new), None)
