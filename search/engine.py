"""A search, written once for both back ends.

The matches fall into tiers that never mix (words in the catalogue before words that a picture shows, and
catalogued labels before predicted ones). Within a tier the rankers' heads are
blended, and whatever lies beyond them follows in id order.
"""

from collections.abc import Iterator
from itertools import batched
from typing import Protocol, get_args

import numpy as np

from indexer.errors import QueryError
from indexer.store import Snapshot
from mappings.arrays import Integers
from mappings.fields import FIXED_FACETS, LABEL_GROUPS
from search.backends.protocol import (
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
from search.meaning import look_alikes
from search.names import DATE, ID, Names
from search.query import Hit, Match, Query, Results
from search.ranking import FIRST, HEAD, Ranker, ScoreRanker, WordRanker, leading
from search.reasons import filter_reasons, word_reason
from search.words import Words

_HITS_PER_FETCH = 500


class ExplainingRanker(Ranker, Protocol):
    def explain(self, rows: Integers) -> list[str]:
        """How well each of these works does."""


class Search:
    def __init__(self, snapshot: Snapshot, backend: Backend, query: Query) -> None:
        self._snapshot, self._backend, self._query = snapshot, backend, query
        self._names = snapshot.remembered(Names, lambda: Names(snapshot))
        self._filters = [parse_filter(text, snapshot, self._names) for text in query.where]
        self._words = Words.parse(query.words)
        self._examples: list[ExplainingRanker] = [*example_rankers(snapshot, query)]
        if query.colours:
            from search.colours import colour_rankers

            self._examples += colour_rankers(snapshot, query.colours)
        self._meaning = look_alikes(snapshot, backend, self._words.meanings) if query.meaning else None
        self._set_order = self._order_of_set()
        by_words, self._left_out = self._word_tiers()
        self._worded = AnyOf(tuple(selection for _, selection in by_words))
        self._kinds, self._tiers = self._split_into_tiers(by_words)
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
        weaker = [AllOf((one, select(self._filters))) for one in self._left_out]
        unsorted = [AllOf((AnyOf(tuple(self._tiers)), Not(DATED)))] if self._query.sort in ("date", "-date") else []
        totals, facets = self._backend.count(
            [*binned, *self._tiers, *weaker, *undated, *unsorted], requests, self._rank_early
        )
        last = totals.pop() if unsorted else 0
        by_bin, totals = totals[: len(bins)], totals[len(bins) :]
        sizes, kinds = totals[: len(self._tiers)], [*self._kinds, *["weaker"] * len(weaker)]
        matches = dict.fromkeys(get_args(Match), 0) if self._words.wanted else {}
        for kind, count in zip(kinds, totals, strict=False) if matches else ():
            matches[kind] += count
        return Results(
            total=sum(sizes),
            hits=list(self._hits(sizes)),
            facets={
                self._names.short(request.facet): dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
                for request, counts in zip(requests, facets, strict=True)
            },
            undated=sum(totals[len(kinds) :]),
            notices=self.notices() + [f"{last:,} of these are undated, and come last."] * bool(last),
            matches=matches,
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

    def notices(self) -> list[str]:
        chosen: dict[str, list[str]] = {}
        for one in self._filters:
            if one.operator != "!=":
                chosen.setdefault(one.field, []).extend(one.values)
        others = (self._names.also_holding(field, values) for field, values in chosen.items() if values)
        return [*(self._meaning.notices if self._meaning else ()), *filter(None, others)]

    def _order_of_set(self) -> Integers | None:
        """One set keeps its own order, unless something else ranks it."""
        names = [
            name for one in self._filters if one.field == "work.set" and one.operator != "!=" for name in one.values
        ]
        if len(names) != 1 or self._examples or self._words.wanted or self._query.sort != "relevance":
            return None
        return self._snapshot.rows_of(self._snapshot.log.sets().get(names[0], []))

    def _word_tiers(self) -> tuple[list[tuple[Match | None, Selection]], list[Selection]]:
        """An exact inventory number, works whose catalogue has the words, those that show them, and those that may.

        The last are given apart, unless they are asked for.
        """
        wanted, unwanted = self._words.wanted, self._words.unwanted
        allowed = Not(Mentions((unwanted,))) if unwanted else AllOf()
        if not wanted:
            return [(None, AnyOf() if self._query.words.strip() and not unwanted else allowed)], []
        numbered = self._names.inventory_number(self._query.words)
        found: list[tuple[Match, Selection]] = [("catalogue", one) for one in (numbered, Mentions(wanted)) if one]
        if self._meaning:
            found += [(kind, Among(tuple(rows.tolist()))) for kind, rows in self._meaning.by_match() if len(rows)]
        tiers = [
            (kind, AllOf((selection, allowed, *(Not(earlier) for _, earlier in found[:at]))))
            for at, (kind, selection) in enumerate(found)
        ]
        left_out: list[Selection] = [
            selection for kind, selection in tiers if kind == "weaker" and not self._query.weaker
        ]
        return [*tiers[: len(tiers) - len(left_out)]], left_out

    def _split_into_tiers(
        self, by_words: list[tuple[Match | None, Selection]]
    ) -> tuple[list[Match | None], list[Selection]]:
        catalogued = [
            Filter(one.field, one.operator, one.typed, Has("labels" + one.field.removeprefix("either"), one.values))
            for one in self._filters
            if one.field.startswith("either.") and one.values and one.operator != "!="
        ]
        by_label: list[Selection] = [AllOf()]
        if catalogued and self._query.sort == "relevance" and not self._examples:  # a colour or example ranks first
            by_label = [select(catalogued), Not(select(catalogued))]
        # A blank page never outranks a picture, nor a verso its recto. Beside an example, only a blank verso yields.
        blank, further = (
            Has(name, (value,)) if len(self._snapshot.facet(name).rows_with(value)) else None
            for name, value in (("work.blank", "yes"), ("work.main-view", "no"))
        )
        behind = AnyOf(tuple(filter(None, (blank, None if self._examples else further))))
        if self._query.like + self._query.unlike:
            behind = AnyOf((AllOf((blank, further)),) if blank and further else ())
        if behind.parts and self._query.sort == "relevance":
            by_label = [*(AllOf((one, Not(behind))) for one in by_label), behind]
        by_label = by_label if self._set_order is None else [AllOf()]
        tiers: list[Selection] = [AllOf((one, select(self._filters), part)) for _, one in by_words for part in by_label]
        return [kind for kind, _ in by_words for _ in by_label], tiers

    def _hits(self, sizes: list[int]) -> Iterator[Hit]:
        for some in batched(self._page(sizes), _HITS_PER_FETCH, strict=False):
            placed = {row: (ranked, kind) for row, ranked, kind in some}
            works = dict(self._snapshot.works(placed, self._query.scores))
            likenesses = [ranker.explain(np.array(list(works), int)) for ranker in self._examples]
            for (row, work), *likeness in zip(works.items(), *likenesses, strict=True):
                ranked, kind = placed[row]
                why = [word_reason(work, self._words, kind)] if kind else []
                if self._filters:
                    why += filter_reasons(work, self._filters, self._snapshot.settings.values_of)
                seen_at = self._meaning.seen_at(row, work) if self._meaning else None
                yield Hit(work, (why + likeness) or ["in the collection"], ranked, kind, seen_at)

    def _rank_early(self) -> None:
        """A first page starts with the first tier's best, whatever the counts turn out to be."""
        rankers, _ = self._ranking()
        if rankers and self._query.offset == 0 and 0 < (self._query.limit or 0) <= FIRST:
            self._early[self._tiers[0]] = leading(rankers, self._backend, self._tiers[0], 0).tolist()

    def _page(self, sizes: list[int]) -> Iterator[tuple[int, bool, Match | None]]:
        """The page's rows, each with whether something ranked it, and how it matches the words."""
        rankers, order = self._ranking()
        start = self._query.offset
        stop = sum(sizes) if self._query.limit is None else start + self._query.limit
        for kind, tier, size in zip(self._kinds, self._tiers, sizes, strict=True):
            first, last = max(start, 0), min(stop, size)
            start, stop = start - size, stop - size
            if first >= last:
                continue
            head = self._early.get(tier, [])
            if self._set_order is not None:
                head = self._set_order[np.isin(self._set_order, self._backend.ordered(tier, "id", 0, size))].tolist()
            elif rankers and last > len(head):
                head = leading(rankers, self._backend, tier, last).tolist()
            yield from ((row, True, kind) for row in head[first:last])
            if last > len(head):
                rest = AllOf((tier, Not(Among(tuple(head))))) if head else tier
                skipped = max(first - len(head), 0)
                tail = self._backend.ordered(rest, order, skipped, last - len(head) - skipped)
                yield from ((row, order != "id", kind) for row in tail.tolist())

    def _ranking(self) -> tuple[list[Ranker], Order]:
        """The rankers, and the order of what they leave."""
        if self._query.sort != "relevance":
            return [], self._query.sort
        rankers: list[Ranker] = [*self._examples, *([WordRanker(self._words.wanted)] if self._words.wanted else [])]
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
