import pytest
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from indexer.reading.pictures.memory import LARGE_BYTES, turn_to_hold


def test_only_a_large_picture_makes_others_wait(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    other = FileLock(user_cache_path("printroom") / "decoding.lock", timeout=0)
    with turn_to_hold(LARGE_BYTES), pytest.raises(Timeout):
        other.acquire()
    with turn_to_hold(LARGE_BYTES - 1), other:
        assert other.is_locked
