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
