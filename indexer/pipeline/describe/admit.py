"""Files become works, or give works their new content, as soon as their pictures are described."""

from collections.abc import Iterable

from indexer.pipeline.run import Summary
from indexer.reading.pictures import read_picture
from indexer.reading.pictures.parts import Part, region_digest
from indexer.store import Transaction
from indexer.store.records import Arrival, Record


def admit(transaction: Transaction, described: Iterable[str], summary: Summary) -> None:
    records, log, replaced = transaction.records, transaction.log, []
    arrivals = records.take_arrivals(described)
    decided = log.works() if any(arrival.row for arrival in arrivals) else {}
    for arrival in arrivals:
        work = records[arrival.row] if arrival.row else None
        if work is None or work.state == "removed":
            summary.added += 1
        else:
            summary.changed += 1
            if work.id in decided and not _same_picture(transaction, work, arrival):
                summary.held += log.hold(work.id)
            log.release(work.id, arrival.digest)
        if work is None:
            records.add(arrival)
        else:
            records.update(
                [
                    work.at(arrival.path)._replace(
                        digest=arrival.digest, catalogue=arrival.catalogue, state="present", restored=False
                    )
                ]
            )
            replaced.append(work.digest)
    transaction.derived.release(replaced)


def _same_picture(transaction: Transaction, work: Record, arrival: Arrival) -> bool:
    from indexer.features.rescans import same_picture

    region, page = Part.of(work.path).region, transaction.records.file(Part.of(arrival.path).whole)
    if region and page and region_digest(page.digest, region) == work.digest:  # only its box was moved
        return True
    thumbnails = [transaction.derived.thumbnail(one.digest) for one in (work, arrival)]
    return all(thumbnails) and same_picture(*(read_picture(jpeg).pixels for jpeg in thumbnails))
