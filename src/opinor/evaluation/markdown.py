"""Render metrics as Markdown tables, padded so that they also align in a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_STANCE_LEVEL_NAMES = {
    "holder": "holder, polarity, target",
    "target": "polarity, target",
    "entity": "with named entity",
}
_STANCE_HEADER = ("Stance", "Precision", "Recall", "F1", "95% interval", "Gold")
_GENRE_HEADER = ("Genre", "Stance F1", "95% interval", "Target F1", "95% interval", "Flipped", "Gold")
_SPAN_HEADER = ("Unit", "Match", "Precision", "Recall", "F1", "95% interval", "Gold", "Fan-out")
_ATTRIBUTE_HEADER = ("Field", "Measure", "Value", "95% interval", "Over")


def render_metrics(metrics: Mapping[str, Any]) -> str:
    """Render the result of `evaluate_documents`."""
    stance = metrics.get("stance", {})
    tables = [
        (_STANCE_HEADER, list(_format_stance_rows(stance))),
        (_GENRE_HEADER, list(_format_genre_rows(stance))),
        (_SPAN_HEADER, list(_format_span_rows(metrics))),
        (_ATTRIBUTE_HEADER, list(_format_attribute_rows(metrics))),
    ]
    rendered_tables = [render_markdown_table(header, rows) for header, rows in tables if rows]
    headline = [_format_headline(stance)] if stance else []
    return "\n\n".join(headline + rendered_tables) or "The gold has no opinions to score."


def render_markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, cells, widths, strict=True))} |" for cells in lines)


def _format_headline(stance: Mapping[str, Any]) -> str:
    name, metric = ("Stance", stance["holder"]) if "holder" in stance else ("Target", stance["target"])
    headline = (
        f"{name} F1: {metric['f']:.1f} (95% interval {_format_interval(metric)}). "
        f"Flipped polarity: {stance['flipped']:.1f}% of matched targets."
    )
    return headline if "holder" in stance else f"{headline}\nStance F1 needs gold with `holder` names."


def _format_stance_rows(stance: Mapping[str, Any]) -> Iterator[list[str]]:
    for level, name in _STANCE_LEVEL_NAMES.items():
        if level in stance:
            yield [name, *_format_match_cells(stance[level])]


def _format_genre_rows(stance: Mapping[str, Any]) -> Iterator[list[str]]:
    for genre, levels in stance.get("genres", {}).items():
        cells = [genre if genre.isprintable() else ascii(genre)]  # user input, which a terminal must not interpret
        for metric in (levels.get("holder"), levels["target"]):
            cells += [f"{metric['f']:.1f}", _format_interval(metric)] if metric else ["", ""]
        yield [*cells, f"{levels['flipped']:.1f}%", str(levels["target"]["gold"])]


def _format_span_rows(metrics: Mapping[str, Any]) -> Iterator[list[str]]:
    for name, metric in metrics.items():
        unit, _, criterion = name.partition("/")
        if criterion:
            fan_out = f"{metric['fan_out']:.2f}" if criterion == "overlap" else ""
            yield [unit, criterion, *_format_match_cells(metric), fan_out]


def _format_attribute_rows(metrics: Mapping[str, Any]) -> Iterator[list[str]]:
    if metric := metrics.get("polarity"):
        yield [
            "polarity",
            "accuracy",
            f"{metric['accuracy']:.1f}",
            _format_interval(metric),
            f"{metric['of']} opinions",
        ]
    if metric := metrics.get("reported"):
        support = f"{metric['gold']} reported"
        yield ["via", "F1 of being reported", f"{metric['f']:.1f}", _format_interval(metric), support]
    if metric := metrics.get("holders"):
        support = f"{metric['of']} sources"
        yield ["holder", "B-cubed F1", f"{metric['f']:.1f}", _format_interval(metric), support]
        yield ["holder", "B-cubed F1, last-word baseline", f"{metric['rule']:.1f}", "", support]
    if metric := metrics.get("calibration"):
        yield [
            "confidence",
            "expected calibration error",
            f"{metric['ece']:.3f}",
            "",
            f"{metric['of']} {metric['unit']}s",
        ]


def _format_match_cells(metric: Mapping[str, Any]) -> list[str]:
    return [*(f"{metric[key]:.1f}" for key in ("p", "r", "f")), _format_interval(metric), str(metric["gold"])]


def _format_interval(metric: Mapping[str, Any]) -> str:
    low, high = metric["interval"]
    return f"{low:.1f} to {high:.1f}"
