"""What lets an answer show itself in a notebook. The presenter is no part of its data."""

from typing import Any, Protocol, Self


class Presenter(Protocol):
    def html(self, shown: Any) -> str: ...

    def table(self, shown: Any) -> Any: ...


class Shown:
    __slots__ = ("_presenter",)
    _presenter: Presenter

    def shown_by(self, presenter: Presenter) -> Self:
        object.__setattr__(self, "_presenter", presenter)
        return self

    def to_pandas(self) -> Any:
        """A flat table, with a row for each work."""
        return self._presenter.table(self)

    def _repr_html_(self) -> str | None:
        return self._presenter.html(self) if hasattr(self, "_presenter") else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)
