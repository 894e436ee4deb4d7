"""Counts by date, on both back ends."""

from itertools import pairwise


def test_a_bins_count_is_the_total_if_it_replaced_the_date_filter(collection):
    bins = collection.search("angels", where=["date=1549..1552", "subjects=Mary"], histogram=True).histogram
    filters = ([f"date={one['from']}..{one['to']}", "subjects=Mary"] for one in bins)
    totals = [collection.search("angels", where=where, facets=(), limit=0).total for where in filters]
    assert [one["count"] for one in bins] == totals
    assert len(set(totals)) > 1


def test_bins_are_round_cover_every_date_and_ignore_the_query(collection, works):
    def spans(words):
        return [(one["from"], one["to"]) for one in collection.search(words, histogram=True).histogram]

    years = [year for work in works for year in work.date or () if year is not None]
    assert spans("") == spans("nothing has these words")
    assert spans("")[0][0] <= min(years) < max(years) <= spans("")[-1][1]
    assert all(first % 5 == 0 and last + 1 == following for (first, last), (following, _) in pairwise(spans("")))
