import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from indexer.store.postings import Postings

ROWS = 8
changes = st.dictionaries(st.integers(0, ROWS - 1), st.sets(st.sampled_from(["a", "b", "Ä", "", "北"])), min_size=1)


@given(st.lists(changes, max_size=5))
def test_postings_agree_with_a_plain_dictionary_after_any_changes(history):
    postings, model = Postings(), {}
    for change in history:
        pairs = [(row, value) for row, values in change.items() for value in values]
        changed = np.isin(np.arange(ROWS), list(change))
        postings = postings.replacing(changed, [row for row, _ in pairs], [value for _, value in pairs])
        model |= change
    assert postings.values == sorted(set().union(*model.values()))
    for value, count in zip(postings.values, postings.counts(np.ones(ROWS, bool)), strict=True):
        assert sorted(postings.rows_with(value)) == sorted(row for row in model if value in model[row])
        assert count == len(postings.rows_with(value))


@given(st.sampled_from([0, 1, 5, 256, 257]), st.sampled_from([1, 63, 64, 65, 700]), st.sampled_from([0, 0.003, 0.5, 1]))
def test_counts_are_exact_for_few_values_and_for_many(values, size, share):
    chance = np.random.default_rng(size)
    has = chance.random((size, values)) < 0.3
    has[0] = True
    rows, codes = np.nonzero(has)
    postings = Postings().replacing(np.ones(size, bool), rows.tolist(), [f"{code:03}" for code in codes])
    selected = chance.random(size + 70) < share  # the newest works have no value
    assert postings.counts(selected).tolist() == has[selected[:size]].sum(axis=0).tolist()
