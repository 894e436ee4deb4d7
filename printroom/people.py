"""Colleagues, each with a link of their own. Only a hash of its key is kept."""

import hashlib
import secrets
from datetime import UTC, datetime

from indexer.errors import PrintroomError, QueryError, did_you_mean
from indexer.store import Store
from indexer.store.log import CATALOGUE

MAX_NAME_LENGTH = 200


class People:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> dict[str, str]:
        """By name, when their link was made."""
        with self._store.read() as snapshot:
            return {name: link["made"] for name, link in snapshot.people.items()}

    def add(self, name: str) -> str:
        """Returns the key for `?token=`. An earlier key of theirs stops working."""
        if not 0 < len(name := " ".join(name.split())) <= MAX_NAME_LENGTH or name == CATALOGUE:
            raise PrintroomError(f"A person's name has 1 to {MAX_NAME_LENGTH} characters, and is not {CATALOGUE!r}.")
        key, made = secrets.token_urlsafe(24), datetime.now(UTC).isoformat(timespec="seconds")
        with self._store.write() as transaction:
            transaction.save_people(transaction.people | {name: {"key": _hashed(key), "made": made}})
        return key

    def revoke(self, name: str) -> None:
        """Their decisions stay."""
        with self._store.write() as transaction:
            people = transaction.people
            if not people.pop(name, None):
                raise QueryError(f"{name!r} has no link. {did_you_mean(name, people)}")
            transaction.save_people(people)

    def with_key(self, key: str) -> str | None:
        if not self._store.exists:
            return None
        with self._store.read() as snapshot:
            return next((name for name, link in snapshot.people.items() if link["key"] == _hashed(key)), None)


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
