"""What Kibana's objects need to know of a collection."""

from dataclasses import dataclass

_QUALIFIERS = {"predicted": "predicted", "rejected": "rejected", "either": "known or predicted", "labels": "known"}


@dataclass(frozen=True)
class Outline:
    """Facets go by their full names. Only those in `filled` are ever shown."""

    index: str
    filled: frozenset[str]  # the facets that some work has
    dated: bool
    captions: list[str]  # the facets that say which work this is: title, maker, date
    groupings: list[str]  # the facets to compare colours by
    label_columns: list[str]

    def having(self, *facets: str) -> list[str]:
        return [facet for facet in facets if facet in self.filled]


def caption(facet: str) -> str:
    """A facet as people read it. A prediction always says that it is one."""
    group, _, name = facet.partition(".")
    return f"{name} ({_QUALIFIERS[group]})" if group in _QUALIFIERS else name
