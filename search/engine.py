"""A search, written once for both back ends.

The matches fall into tiers that never mix (words in the catalogue before words that a picture shows, and
catalogued labels before predicted ones). Within a tier the rankers' heads are
blended, and whatever lies beyond them follows in id order.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Protocol

import numpy as np

from indexer.errors import QueryError
from indexer.store import Snapshot
from mappings.arrays import Integers
from mappings.fields import FIXED_FACETS, LABEL_GROUPS
from mappings.text import query_terms
from search.backends.protocol import (
    MAX_NEIGHBOURS,
    AllOf,
    Among,
    AnyOf,
    Backend,
    ByScore,
    FacetRequest,
    Has,
    Mentions,
    Not,
    Order,
    Scored,
    Selection,
)
from search.examples import example_rankers
from search.filters import DATED, Filter, parse_filter, select
from search.histogram import date_bins
from search.meaning import meaning_ranker
from search.names import DATE, ID, Names
from search.query import Hit, Query, Results
from search.ranking import FIRST, HEAD, Ranker, ScoreRanker, WordRanker, leading
from search.reasons import filter_reasons, word_reasons

_HITS_PER_FETCH = 500


class ExplainingRanker(Ranker, Protocol):
    def explain(self, rows: Integers) -> list[str]:
        """How well each of these works does."""


class Search:
    def __init__(self, snapshot: Snapshot, backend: Backend, query: Query) -> None:
        self._snapshot, self._backend, self._query = snapshot, backend, query
        self._names = Names(snapshot)
        self._filters = [parse_filter(text, snapshot, self._names) for text in query.where]
        self._terms = query_terms(query.words)
        self._examples: list[ExplainingRanker] = [*example_rankers(snapshot, query)]
        if query.colours:
            from search.colours import colour_rankers

            self._examples += colour_rankers(snapshot, query.colours)
        self._meaning = meaning_ranker(snapshot, query.words) if self._terms and query.meaning else None
        self._notices: list[str] = []
        self._by_words = self._word_tiers()
        self._worded = AnyOf(self._by_words)
        self._tiers = self._split_into_tiers()
        self._early: dict[Selection, list[int]] = {}

    def results(self) -> Results:
        requests = [self._facet_request(field) for field in self._facet_fields()]
        dates = [one for one in self._filters if one.field == DATE]
        undated = []
        if dates and all(one.typed for one in dates) and any(one.operator != "!=" for one in dates):
            undated = [AllOf((self._worded, select(one for one in self._filters if one.field != DATE), Not(DATED)))]
        bins = date_bins(self._backend.years()) if self._query.histogram else []
        of_any_date = AllOf((self._worded, select(self._filters, unchosen=DATE)))
        binned = [AllOf((of_any_date, years)) for years in bins]
        totals, facets = self._backend.count([*binned, *self._tiers, *undated], requests, self._rank_early)
        by_bin, totals = totals[: len(bins)], totals[len(bins) :]
        sizes = totals[: len(self._tiers)]
        return Results(
            total=sum(sizes),
            hits=list(self._hits(sizes)),
            facets={
                self._names.short(request.facet): dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
                for request, counts in zip(requests, facets, strict=True)
            },
            undated=sum(totals[len(sizes) :]),
            notices=self._notices,
            histogram=[
                {"from": years.earliest, "to": years.latest, "count": count}
                for years, count in zip(bins, by_bin, strict=True)
            ],
        )

    def hits(self) -> Iterator[Hit]:
        """The hits alone, fetched a few at a time, so that exporting a whole collection takes little memory."""
        return self._hits(self._backend.count(self._tiers).totals)

    def rows(self) -> Integers:
        """Every match, in id order."""
        return self._backend.ordered(AnyOf(tuple(self._tiers)), "id", 0, self._snapshot.size)

    def leading_rows(self) -> Integers:
        """Every match; or, as examples and colours leave nothing out, those that they rank highest."""
        matches = AnyOf(tuple(self._tiers))
        rows = leading(self._examples, self._backend, matches, HEAD)[:HEAD] if self._examples else self.rows()
        return rows.compress(np.isin(rows, self._snapshot.rows.in_id_order))

    def _word_tiers(self) -> tuple[Selection, ...]:
        """An exact inventory number, then works whose catalogue has the words, then those that only show them."""
        if not self._terms:
            return (AnyOf() if self._query.words.strip() else AllOf(),)
        mentioned = Mentions(self._terms)
        shown = self._meaning.matches(self._backend).tolist() if self._meaning else []
        if len(shown) == MAX_NEIGHBOURS:
            self._notices.append(
                f"Only the {MAX_NEIGHBOURS:,} pictures most like the words are counted. Be more specific."
            )
        tiers: list[Selection] = [mentioned]
        if numbered := self._names.inventory_number(self._query.words):
            tiers = [numbered, AllOf((mentioned, Not(numbered)))]
        return (*tiers, AllOf((Among(tuple(shown)), Not(AnyOf(tuple(tiers)))))) if shown else tuple(tiers)

    def _split_into_tiers(self) -> list[Selection]:
        filtered = select(self._filters)
        if self._query.sort != "relevance":
            return [AllOf((self._worded, filtered))]
        catalogued = [
            Filter(one.field, one.operator, one.typed, Has("labels" + one.field.removeprefix("either"), one.values))
            for one in self._filters
            if one.field.startswith("either.") and one.values and one.operator != "!="
        ]
        by_label: list[Selection] = [select(catalogued), Not(select(catalogued))] if catalogued else [AllOf()]
        return [AllOf((worded, filtered, labelled)) for worded in self._by_words for labelled in by_label]

    def _hits(self, sizes: list[int]) -> Iterator[Hit]:
        placed = self._page(sizes)
        while ranked := dict(islice(placed, _HITS_PER_FETCH)):
            works = dict(self._snapshot.works(ranked, self._query.scores))
            likenesses = [ranker.explain(np.array(list(works), int)) for ranker in self._examples]
            for (row, work), *likeness in zip(works.items(), *likenesses, strict=True):
                why = word_reasons(work, self._terms) if self._terms else []
                if self._filters:
                    why += filter_reasons(work, self._filters, self._snapshot.settings.separators)
                yield Hit(work, (why + likeness) or ["in the collection"], ranked[row])

    def _rank_early(self) -> None:
        """A first page starts with the first tier's best, whatever the counts turn out to be."""
        rankers, _ = self._ranking()
        if rankers and self._query.offset == 0 and 0 < (self._query.limit or 0) <= FIRST:
            self._early[self._tiers[0]] = leading(rankers, self._backend, self._tiers[0], 0).tolist()

    def _page(self, sizes: list[int]) -> Iterator[tuple[int, bool]]:
        """The page's rows, each with whether something ranked it."""
        rankers, order = self._ranking()
        start = self._query.offset
        stop = sum(sizes) if self._query.limit is None else start + self._query.limit
        for tier, size in zip(self._tiers, sizes, strict=True):
            first, last = max(start, 0), min(stop, size)
            start, stop = start - size, stop - size
            if first >= last:
                continue
            head = self._early.get(tier, [])
            if rankers and last > len(head):
                head = leading(rankers, self._backend, tier, last).tolist()
            yield from ((row, True) for row in head[first:last])
            if last > len(head):
                rest = AllOf((tier, Not(Among(tuple(head))))) if head else tier
                skipped = max(first - len(head), 0)
                tail = self._backend.ordered(rest, order, skipped, last - len(head) - skipped)
                yield from ((row, order != "id") for row in tail.tolist())

    def _ranking(self) -> tuple[list[Ranker], Order]:
        """The rankers, and the order of what they leave."""
        if self._query.sort != "relevance":
            return [], self._query.sort
        rankers: list[Ranker] = [*self._examples, *([WordRanker(self._terms)] if self._terms else [])]
        rankers += [self._meaning] if self._meaning else []
        labels = [] if rankers else self._labels_asked_for()
        if len(labels) == 1:  # the paper's retrieval (eq. 6), to any depth
            return [], labels[0]
        return rankers or [ScoreRanker(label) for label in labels], "id"

    def _labels_asked_for(self) -> list[ByScore]:
        asked = []
        for one in [one for one in self._filters if one.operator != "!="]:
            group, _, column = one.field.partition(".")
            if isinstance(one.selection, Scored):
                asked.append((one.selection.column, one.selection.label))
            elif group in LABEL_GROUPS:
                asked += [(column, label) for label in one.values]
        return [ByScore(*pair) for pair in dict.fromkeys(asked) if pair in self._snapshot.scored_labels]

    def _facet_fields(self) -> list[str]:
        if self._query.facets is None:
            filtered = [one.field for one in self._filters if one.values]
            labels = [f"either.{column}" for column in self._snapshot.label_columns]
            return list(dict.fromkeys([*labels, *filtered, *(name for name in FIXED_FACETS if name[:7] == "colour.")]))
        fields = list(dict.fromkeys(map(self._names.field, self._query.facets)))
        if {DATE, ID} & {*fields}:
            raise QueryError("Dates and ids are not counted by value. Count a column instead, such as catalogue.date.")
        return fields

    def _facet_request(self, field: str) -> FacetRequest:
        chosen = tuple(value for one in self._filters if one.field == field for value in one.values)
        others = AllOf((self._worded, select(self._filters, unchosen=field)))
        return FacetRequest(field, others, self._query.facet_limit, chosen)
