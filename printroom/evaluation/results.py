"""What an evaluation found: the paper's Table 1, the same for each label, and its Figure 6."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.errors import PrintroomError

if TYPE_CHECKING:
    from search.query import PathLike

HEADINGS = {"map": "MAP", "recall": "recall", "precision": "precision", "f1": "F1"}
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Figures:
    """Each measure's mean over the folds, and its sample standard deviation, which takes at least two folds."""

    method: str
    features: str
    map: float
    map_deviation: float | None
    recall: float
    recall_deviation: float | None
    precision: float
    precision_deviation: float | None
    f1: float
    f1_deviation: float | None

    def of(self, measure: str) -> tuple[float, float | None]:
        return getattr(self, measure), getattr(self, f"{measure}_deviation")

    def text(self, measure: str) -> str:
        mean, deviation = self.of(measure)
        return f"{mean:.2f}" if deviation is None else f"{mean:.2f} ± {deviation:.2f}"


@dataclass(frozen=True)
class MethodFigures(Figures):
    """Means over the labels."""

    training_works: int  # in an average fold


@dataclass(frozen=True)
class LabelFigures(Figures):
    """One label, over the folds that could test it; `map` is its average precision."""

    column: str
    label: str
    examples: int


@dataclass(frozen=True)
class Evaluation:
    works: int  # with a known label
    folds: int
    table: list[MethodFigures]
    per_label: list[LabelFigures]
    curve: list[MethodFigures]  # empty unless asked for
    notices: list[str]
    outsiders: dict[str, float]  # by column, the share of the collection that is unlike anything labelled

    def plot(self, path: PathLike) -> None:
        """Draw the learning curve into a PNG, SVG or PDF file. The bands are one standard deviation wide each way."""
        path = plot_file(path)
        if not self.curve:
            raise PrintroomError(f"{path}: this evaluation has no learning curve. Evaluate with curve=True.")
        from matplotlib.figure import Figure
        from matplotlib.ticker import MaxNLocator

        lines: dict[str, list[MethodFigures]] = {}
        for point in self.curve:
            lines.setdefault(f"{point.method} on {point.features}", []).append(point)
        figure = Figure(figsize=(12, 3.8), layout="constrained")
        panels = figure.subplots(1, len(HEADINGS), sharey=True)
        for panel, (measure, heading) in zip(panels, HEADINGS.items(), strict=True):
            for name, points in lines.items():
                sizes = [point.training_works for point in points]
                figures = [point.of(measure) for point in points]
                style = "o--" if points[0].features == "words" else "o-"
                (line,) = panel.plot(sizes, [mean for mean, _ in figures], style, markersize=4, label=name)
                low, high = ([mean + sign * (deviation or 0) for mean, deviation in figures] for sign in (-1, 1))
                panel.fill_between(sizes, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
            panel.set(title=heading if measure == "map" else f"Mean per-class {heading}", xlabel="Training works")
            panel.set(xlim=(0, None), ylim=(0, 1.02))
            panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            panel.spines[["top", "right"]].set_visible(False)
            panel.grid(alpha=0.3)
        figure.legend(handles=panels[0].lines, loc="outside lower center", ncols=min(len(lines), 6), frameon=False)
        figure.savefig(path, dpi=150)


def plot_file(path: PathLike) -> Path:
    """The path, if a plot can go there. Worth asking before a long evaluation."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise PrintroomError(f"{path}: cannot draw this kind of file. End its name in {', '.join(PLOT_SUFFIXES)}.")
    if not path.parent.is_dir():
        raise PrintroomError(f"{path}: its folder does not exist. Make it, or choose another place.")
    return path
