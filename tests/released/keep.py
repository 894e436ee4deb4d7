"""Keeps a small collection as this release stores it, for later releases to open.

python -m tests.released.keep NAME
"""

import json
import shutil
import sys
import tempfile
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from printroom import Collection
from tests.drawing import print_room, save

EACH = 3


def contents(collection):
    """All that a user can read of it, as JSON has it."""
    works = [hit.work for hit in collection.export(scores=True)]
    verdicts = [asdict(one) for one in collection.verdicts.standing()]
    photographs = [collection.verdicts.photograph(one["photograph"]) for one in verdicts if one["photograph"]]
    found = {
        "works": [work.as_dict() for work in works],
        "history": [asdict(one) for one in collection.labels.history()],
        "verdicts": verdicts,
        "pictures": [sha256(one).hexdigest() for one in [*(collection.thumbnail(w.id) for w in works), *photographs]],
        "words": [hit.work.id for hit in collection.search("angels", meaning=False).hits],
        "alike": [hit.work.id for hit in collection.search(like=works[0].id, by="subject").hits],
    }
    return json.loads(json.dumps(found))


def keep(name, folder):
    print_room(folder, EACH)
    collection = Collection(folder / "kept" / "collection")
    collection.index(
        folder / "pictures", catalogue=folder / "catalogue.csv", labels=["theme", "subjects"], tiles=(2, 2)
    )
    ids, who = [hit.work.id for hit in collection.export()], {"who": "cataloguer"}
    collection.labels.add("subjects=crossed", "lines that cross", **who)
    collection.labels.confirm("crossed", ids[:2], **who)
    collection.labels.reject("dove", ids[2], **who)
    collection.labels.rename("rings", "hoops", **who)
    collection.labels.confirm("bars", ids[3], **who)
    collection.labels.undo()
    collection.labels.confirm("stars", collection.search(where="labels.theme=hoops").hits[0].work.id, **who)
    collection.verdicts.record(ids[0], ids[1], "copy", note="reversed", **who)
    collection.verdicts.record(save(folder / "tile.png", "stars", 50), ids[2], "unrelated", **who)
    collection.remove(ids[-1])
    (folder / "kept" / "contents.json").write_text(json.dumps(contents(collection)))
    shutil.make_archive(Path(__file__).with_name(name), "xztar", folder / "kept")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        keep(sys.argv[1], Path(scratch))
