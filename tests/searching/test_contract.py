"""The rules of searching. Every test runs on both back ends, against answers worked out from the exported works."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from printroom import Collection, PrintroomError, Query
from search import examples, ranking
from tests.drawing import save


def ids(results):
    return [hit.work.id for hit in results.hits]


def found(collection, *arguments, **asked):
    results = collection.search(*arguments, limit=None, **asked)
    assert results.total == len(results.hits)
    return set(ids(results))


def either(work, column):
    return work.labels.get(column, []) + work.predicted.get(column, [])


def overlaps(work, earliest, latest):
    return bool(work.date) and (work.date[0] or -9999) <= latest and work.date[1] >= earliest


MEANINGS = {
    "theme=rings": lambda work: "rings" in either(work, "theme"),
    "THEME = Bars": lambda work: "bars" in either(work, "theme"),
    "theme!=stars": lambda work: "stars" not in either(work, "theme"),
    "labels.theme=rings": lambda work: "rings" in work.labels.get("theme", []),
    "predicted.theme=rings": lambda work: "rings" in work.predicted.get("theme", []),
    "labels.theme=": lambda work: "theme" not in work.labels,
    "subjects+=dove": lambda work: "dove" in either(work, "subjects"),
    "subjects+=lily, white": lambda work: "lily, white" in either(work, "subjects"),
    "artist=albrecht durer": lambda work: work.catalogue.get("artist") == "Albrecht Dürer",
    "maker=": lambda work: "artist" not in work.catalogue,
    "artist!=": lambda work: "artist" in work.catalogue,
    "catalog.paper=laid": lambda work: work.catalogue["paper"] == "laid",
    "height (cm.)=15..30.5": lambda work: 15 <= int(work.catalogue["height (cm.)"]) <= 30,
    "harmony=achromatic": lambda work: work.colour["harmony"] == "achromatic",
    "color.hues=blue": lambda work: "blue" in work.colour["hues"],
    "date=1505..1549": lambda work: overlaps(work, 1505, 1549),
    "date=..1499": lambda work: overlaps(work, -9999, 1499),
    "date=1600": lambda work: overlaps(work, 1600, 1600),
    "date=": lambda work: work.date is None,
    "folder=box1": lambda work: Path(work.file).parent.name == "box1",
    "scores.theme.rings=0.4..": lambda work: work.scores["theme"]["rings"] >= 0.4,
}


@pytest.mark.parametrize("text", MEANINGS)
def test_a_filter_selects_what_it_says(collection, works, text):
    expected = {work.id for work in works if MEANINGS[text](work)}
    assert 0 < len(expected) < len(works)
    assert found(collection, where=text) == expected


def test_values_of_one_facet_are_ored_and_facets_are_anded(collection):
    rings, bars, laid = (found(collection, where=one) for one in ("theme=rings", "theme=bars", "catalogue.paper=laid"))
    assert found(collection, where={"theme": ["rings", "bars"], "catalogue.paper": "laid"}) == (rings | bars) & laid


def test_required_values_must_all_be_there(collection):
    mary, dove = found(collection, where="subjects=Mary"), found(collection, where="subjects=dove")
    assert found(collection, where=["subjects+=Mary", "subjects+=dove"]) == mary & dove != mary | dove


@settings(max_examples=20)
@given(
    st.sets(st.sampled_from(sorted(set(MEANINGS) - {"THEME = Bars", "maker="})), max_size=3),
    st.sampled_from(["theme", "subjects", "artist", "hues"]),
    st.sampled_from(["", "angel"]),
)
def test_a_count_is_the_total_if_its_value_replaced_the_selection(collection, filters, facet, words):
    others = [text for text in filters if not text.removeprefix("color.").startswith(f"{facet}=")]
    for value, count in collection.search(words, where=filters, facets=facet).facets[facet].items():
        assert count == collection.search(words, where=[*others, f"{facet}={value}"], limit=0, facets=()).total


def test_a_selected_value_stays_listed_at_zero(collection):
    results = collection.search(where="harmony=tetrad", facet_limit=1)
    assert results.total == 0
    assert results.facets["harmony"]["tetrad"] == 0
    assert len(results.facets["harmony"]) == 2


def test_the_commonest_values_are_kept_and_ties_go_by_name(collection):
    assert collection.search(facets="height (cm.)", facet_limit=2).facets == {"height (cm.)": {"10": 1, "11": 1}}


def test_catalogued_works_come_before_predicted_ones_and_each_is_marked(collection):
    hits = collection.search(where="theme=rings").hits
    marks = [hit.why[0] for hit in hits]
    assert marks == ["theme: rings (catalogued)"] * 8 + ["theme: rings (predicted)"] * (len(hits) - 8)
    assert len(hits) > 8


def test_under_a_label_filter_an_example_or_a_colour_ranks_first(collection, works):
    predicted = next(work for work in works if work.predicted.get("theme") == ["rings"])
    assert ids(collection.search(where="theme=rings", like=predicted.id))[0] == predicted.id
    rings = ids(collection.search(where="theme=rings", colours="blue"))
    assert rings == [one for one in ids(collection.search(colours="blue", limit=None)) if one in rings]


def test_a_circa_date_is_found_five_years_either_side(collection):
    totals = [collection.search(where=f"date={year}").total for year in (1594, 1595, 1605, 1606)]
    assert totals == [0, 6, 6, 0]
    assert collection.search(where="date=1605").hits[0].work.date == (1600, 1600)


def test_sorting_by_date_says_how_many_are_undated(collection):
    assert collection.search(sort="-date").notices == ["6 of these are undated, and come last."]


def test_works_found_by_label_rank_by_score(collection):
    hits = collection.search(where="scores.subjects.dove=0..", limit=None, scores=True).hits
    scores = [hit.work.scores["subjects"]["dove"] for hit in hits]
    assert scores == sorted(scores, reverse=True)
    assert len(scores) == 36


def test_an_example_ranks_itself_first_and_its_kind_next(collection, works):
    example = next(work for work in works if "stars" in work.catalogue["title"])
    by_id, by_file = collection.search(like=example.id, limit=6), collection.search(like=example.file, limit=6)
    assert ids(by_id) == ids(by_file) == ids(collection.search(like=Path(example.file).read_bytes(), limit=6))
    assert ids(by_id)[0] == example.id
    assert all("stars" in hit.work.catalogue["title"] for hit in by_id.hits)
    assert by_id.total == len(works)


def test_an_example_against_sends_its_kind_to_the_end(collection, tmp_path):
    hits = collection.search(unlike=save(tmp_path / "bars.png", "bars", 99), limit=None).hits
    assert all("bars" in hit.work.catalogue["title"] for hit in hits[-8:])


@pytest.fixture
def shallow(monkeypatch):
    monkeypatch.setattr(ranking, "FIRST", 1)
    for module in (ranking, examples):
        monkeypatch.setattr(module, "HEAD", 5)


def test_a_narrow_filter_never_starves_the_neighbours(collection, tmp_path, shallow):
    hits = collection.search(like=save(tmp_path / "bars.png", "bars", 99), where="labels.theme=rings").hits
    assert [hit.ranked for hit in hits] == [True] * 5 + [False] * 3


@pytest.mark.parametrize("size", [1, 4, 7])
def test_paging_never_repeats_or_skips(collection, works, shallow, size):
    asked = {"like": works[0].id, "where": {"theme": ["rings", "stars"]}, "facets": ()}
    whole = collection.search("study", limit=None, **asked)
    pages = [collection.search("study", offset=start, limit=size, **asked) for start in range(0, whole.total + 1, size)]
    assert [work_id for page in pages for work_id in ids(page)] == ids(whole)
    assert len(set(ids(whole))) == whole.total
    tail = [hit.work.id for hit in whole.hits if not hit.ranked and "theme" in hit.work.labels]
    assert tail == sorted(tail) != []


@pytest.mark.parametrize(("words", "count"), [("Durer", 9), ("HAMMERSHOI", 9), ("hammershøi", 9), ("an angel", 9)])
def test_words_are_folded_and_stemmed(collection, words, count):
    assert len(found(collection, words)) == count


def test_every_word_must_match(collection):
    assert found(collection, "angels stars") == found(collection, "angels") & found(collection, "stars") != set()


@pytest.mark.parametrize("words", ["zebra", "?!", 'rings" OR "bars', "title:*", "NEAR(rings bars)"])
def test_words_that_match_nothing_give_nothing(collection, works, words):
    assert found(collection, words, like=works[0].id) == set()


def test_a_date_filter_says_how_many_undated_works_it_left_out(collection):
    assert collection.search(where="date=1400..1700").undated == 6
    assert collection.search("rings", where="date=1400..1700").undated == 2
    assert collection.search(where=["date=1400..1700", "date="]).undated == 0


@pytest.mark.parametrize(("sort", "first"), [("date", "1498"), ("-date", "c. 1600")])
def test_undated_works_sort_last(collection, sort, first):
    dates = [hit.work.catalogue.get("date") for hit in collection.search(sort=sort, limit=None).hits]
    assert (dates[:6], dates[-6:]) == ([first] * 6, [None] * 6)


def test_each_hit_says_why_it_matched(collection, works):
    (hit,) = collection.search("durer", where="date=1498", like=works[0].id, limit=1).hits
    assert hit.why[:2] == ["words in artist", "date in 1498"]
    assert hit.why[2].startswith("like the example by words")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("them=rings", "Did you mean 'theme'"),
        ("theme=rigns", "Did you mean 'rings'"),
        ("harmony=analagous", "Did you mean 'analogous'"),
        ("paper=laid", "catalogue.paper or colour.paper"),
        ("scores.theme.ring=0.5..", "Did you mean 'theme.rings'"),
        ("scores.theme.rings=80..", "from 0 to 1"),
        ("date=1550..1500", "backwards"),
        ("date=soon", "not a date"),
        ("theme", "FIELD=VALUE"),
    ],
)
def test_a_mistake_names_its_remedy(collection, text, message):
    with pytest.raises(PrintroomError, match=message):
        collection.search(where=text)


def test_both_back_ends_give_the_same_answer(room, works):
    query = Query(like=(works[3].id,), unlike=(works[4].id,), where=("subjects=dove", "date=1400.."), scores=True)
    embedded, remote = (Collection(room / "collection", backend=name) for name in ("embedded", "elasticsearch"))
    assert embedded.search(query) == remote.search(query)


def test_searching_never_writes(collection, works):
    def state():
        files = [path for path in collection.folder.rglob("*") if path.suffix in (".sqlite", ".bin")]
        return {path: path.stat().st_mtime_ns for path in files}

    before = state()
    collection.search("study", like=works[0].file, where="theme=rings")
    assert state() == before
