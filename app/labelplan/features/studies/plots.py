"""A study's plots."""

import io
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labelplan.features.studies.results import StudyArm, StudyEstimate, StudyFindings
from labelplan.features.studies.schemas import PlotName

# Okabe and Ito's colours and two of Tol's, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255", "#999933")
_MARKERS = "osD^vPX<>"
_GREY = "#777777"
_RANDOM = {"label": "random", "color": _GREY, "marker": "h"}
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "lines.markersize": 4,
    "legend.frameon": False,
    "svg.hashsalt": "labelplan",
}
_drawing = threading.Lock()  # Matplotlib's settings and fonts are shared by all threads.


def draw(name: PlotName, findings: StudyFindings, format: str) -> bytes:
    image = io.BytesIO()
    with _drawing, rc_context(_STYLE):
        figure = Figure((8, 4.5), layout="constrained")
        _PLOTS[name](figure, figure.subplots(), findings)
        figure.savefig(image, format=format, dpi=130, metadata={"Date": None})
    return image.getvalue()


def _learning(figure: Figure, axes: Axes, findings: StudyFindings) -> None:
    budgets = sorted({cell.budget for cell in findings.cells})
    curve = [point for point in findings.random_curve if budgets[0] / 2.5 <= point.labels <= budgets[-1] * 4]
    labels = [point.labels for point in curve]
    aucs, below, above = _bars([point.auc for point in curve])
    axes.fill_between(labels, aucs - below, aucs + above, color=_GREY, alpha=0.15, linewidth=0)
    axes.plot(labels, aucs, "--", color=_GREY, label="random, with its interval")
    for arm, style in _shown(findings):
        axes.plot(budgets, [cell.auc.estimate for cell in findings.cells if cell.name == arm.name], **style)
    _budget_axis(axes, [*budgets, *labels[-1:]])
    axes.set(title="AUC by budget", ylabel="AUC on the test documents")
    figure.legend(loc="outside right upper")


def _time(figure: Figure, axes: Axes, findings: StudyFindings) -> None:
    budgets = sorted({cell.budget for cell in findings.cells})
    for arm, style in _shown(findings):
        axes.plot(budgets, [cell.seconds for cell in findings.cells if cell.name == arm.name], **style)
    _budget_axis(axes, budgets)
    axes.set(title="Time to select, the representation apart", ylabel="Seconds", yscale="log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
    figure.legend(loc="outside right upper")


def _calibration(figure: Figure, axes: Axes, findings: StudyFindings) -> None:
    axes.plot([0, 1], [0, 1], ":", color=_GREY, linewidth=1, label="perfect")
    curves = {curve.name: curve for curve in findings.reliability}
    # No lines: naive Bayes leaves the middle bins all but empty, and their rates are noise.
    for name, style in [("random", _RANDOM), *((arm.name, style) for arm, style in _shown(findings))]:
        curve = curves[name]
        areas = 3 + 200 * np.array(curve.share)
        axes.scatter(curve.predicted, curve.observed, areas, alpha=0.7, linewidths=0, **style)
    axes.set(title=f"Calibration with {findings.overlap.budget:,} labels", aspect="equal")
    axes.set(xlabel="Predicted chance of being positive", ylabel="Share that is positive")
    figure.legend(loc="outside right upper", title="Area: share of the documents", markerscale=0.7)


def _grid(figure: Figure, axes: Axes, findings: StudyFindings) -> None:
    ranks = {(rank.representation, rank.method): rank for rank in findings.ranking if rank.representation}
    rows, columns = ([*dict.fromkeys(names)] for names in zip(*ranks, strict=True))
    gains = np.array([[ranks[row, column].auc_gain.estimate for column in columns] for row in rows])
    reach = max(np.abs(gains).max(), 0.01)
    axes.pcolormesh(gains, cmap="RdBu", vmin=-reach, vmax=reach, edgecolors="white")
    for (row, column), gain in np.ndenumerate(gains):
        colour = "white" if abs(gain) > 0.6 * reach else "black"
        axes.text(column + 0.5, row + 0.5, f"{gain:+.3f}", ha="center", va="center", color=colour)
    _name_cells(axes, rows, [name.replace("_", "\n") if len(name) > 10 else name for name in columns])
    axes.set_title("AUC less that of random picks, mean over budgets")
    figure.set_size_inches(8, 1.2 + 0.35 * len(rows))


def _overlap(figure: Figure, axes: Axes, findings: StudyFindings) -> None:
    overlap = findings.overlap
    names, shares = [arm.name for arm in overlap.arms], np.array(overlap.shares)
    mesh = axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, rasterized=len(names) > 12)
    if len(names) <= 12:
        for (row, column), share in np.ndenumerate(shares):
            colour = "white" if share > 0.6 else "black"
            axes.text(column + 0.5, row + 0.5, f"{share:.0%}", ha="center", va="center", color=colour)
    else:
        figure.colorbar(mesh, shrink=0.3)
    _name_cells(axes, names, names)
    axes.tick_params(axis="x", labelrotation=90)
    axes.tick_params(labelsize=9 if len(names) <= 30 else 6)
    axes.set_title(f"Picks in common, of {overlap.budget:,} (by chance, {overlap.chance:.0%})")
    side = max(7, 2 + 0.11 * len(names))
    figure.set_size_inches(side + 1, side)


def _regression(figure: Figure, axes: Axes, findings: StudyFindings) -> None:
    effects = sorted(findings.regression, key=lambda effect: (effect.factor, -effect.estimate))
    meanings = {"method": "method, against random", "representation": "representation, against their mean"}
    for (factor, meaning), colour, marker in zip(meanings.items(), _COLOURS, _MARKERS, strict=False):
        if places := [place for place, effect in enumerate(effects) if effect.factor == factor]:
            values, *errors = _bars([effects[place] for place in places])
            axes.errorbar(values, places, xerr=errors, fmt=marker, color=colour, label=meaning)
    axes.axvline(0, color=_GREY, linewidth=1)
    axes.set_yticks(range(len(effects)), [effect.name for effect in effects])
    axes.set(title="Regression of AUC, with intervals", xlabel="Effect on AUC", ylim=(len(effects), -1))
    figure.legend(loc="outside lower center", ncols=2)
    figure.set_size_inches(8, 1.8 + 0.22 * len(effects))


def _shown(findings: StudyFindings) -> list[tuple[StudyArm, dict[str, Any]]]:
    """As many arms as there are colours, best first: the default, each method's best, then the others."""
    arms = [rank for rank in findings.ranking if rank.representation]
    leaders = {"coverage on lsa", *{arm.method: arm.name for arm in reversed(arms)}.values()}
    chosen = sorted(arms, key=lambda arm: arm.name not in leaders)[: len(_COLOURS)]
    return [
        (arm, {"label": arm.name, "color": colour, "marker": marker})
        for arm, colour, marker in zip([a for a in arms if a in chosen], _COLOURS, _MARKERS, strict=False)
    ]


def _bars(estimates: Sequence[StudyEstimate]) -> np.ndarray:
    """Three rows: the estimates, and how far the intervals reach below and above."""
    values, lows, highs = np.array([[each.estimate, each.low, each.high] for each in estimates], float).T
    return np.asarray(np.nan_to_num([values, np.abs(values - lows), np.abs(highs - values)]))


def _budget_axis(axes: Axes, budgets: Sequence[int]) -> None:
    axes.set(xscale="log", xlabel="Labels")
    ticks = [budgets[0]]
    for budget in budgets:
        if budget > 1.35 * ticks[-1]:
            ticks.append(budget)
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.set_xticks([], minor=True)
    axes.grid(color="#eeeeee")


def _name_cells(axes: Axes, rows: Sequence[str | None], columns: Sequence[str]) -> None:
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


_PLOTS: dict[PlotName, Callable[[Figure, Axes, StudyFindings], None]] = {
    "learning": _learning,
    "grid": _grid,
    "regression": _regression,
    "overlap": _overlap,
    "time": _time,
    "calibration": _calibration,
}
