"""The results published in the papers, by system and by match type or unit."""

from typing import NamedTuple


class Metrics(NamedTuple):
    recall: float
    precision: float
    f1: float


def _parse_table(columns: tuple[str, ...], text: str) -> dict[str, dict[str, Metrics]]:
    rows = (line.split("|") for line in text.strip().splitlines())
    return {
        system.strip(): {name: Metrics(*map(float, cell.split())) for name, cell in zip(columns, cells, strict=True)}
        for system, *cells in rows
    }


SOURCED_GOLD_FRACTION = 65.7 / 72.6
"""The 2006 paper's best recall with sourceless gold opinions counted as missed, divided by that with them excluded."""

SOURCES_2005 = _parse_table(
    ("overlap", "head", "exact"),
    """
    Baseline-1          | 77.3 28.8 42.0 | 71.4 28.6 40.8 | 65.4 20.9 31.7
    Baseline-2          | 62.4 60.5 61.4 | 59.7 58.2 58.9 | 50.8 48.9 49.8
    Baseline-3          | 49.9 72.6 59.2 | 47.4 72.5 57.3 | 44.3 58.2 50.3
    Extraction patterns | 48.5 81.3 60.8 | 46.9 78.5 58.7 | 41.9 70.2 52.5
    CRF                 | 56.1 81.0 66.3 | 55.1 79.2 65.0 | 50.0 72.4 59.2
    CRF + patterns      | 59.1 82.4 68.9 | 58.1 80.5 67.5 | 52.5 73.3 61.2
    CRF-FI              | 57.7 80.7 67.3 | 56.8 78.8 66.0 | 51.7 72.4 60.3
    CRF-FI + patterns   | 60.6 81.2 69.4 | 59.5 79.3 68.0 | 54.1 72.7 62.0
    """,
)

LINKS_2006 = _parse_table(
    ("overlap", "exact"),
    """
    NEAREST-1               | 51.6 71.4 59.9 | 26.2 36.9 30.7
    NEAREST-2               | 60.7 45.8 52.2 | 29.7 19.0 23.1
    NEAREST-10              | 66.3 20.9 31.7 | 28.2  0.0  0.0
    SRL                     | 59.7 36.3 45.2 | 32.6 19.3 24.2
    SRL+CRF-OP              | 45.6 83.2 58.9 | 27.6 49.7 35.5
    ILP-1, DEV.CONF         | 51.6 80.8 63.0 | 26.4 42.0 32.4
    ILP-10, DEV.CONF        | 64.0 72.4 68.0 | 31.0 34.8 32.8
    ILP+SRL-f-1, DEV.CONF   | 51.7 81.5 63.3 | 26.6 42.5 32.7
    ILP+SRL-f-10, DEV.CONF  | 65.7 72.4 68.9 | 31.5 34.3 32.9
    ILP+SRL-fc-10, DEV.CONF | 64.0 73.5 68.4 | 28.4 31.3 29.8
    ILP+SRL-f-10, NO.CONF   | 63.7 76.2 69.4 | 30.9 36.7 33.5
    """,
)

ENTITIES_2006 = _parse_table(
    ("expression", "source"),
    """
    1-best                 | 76.4 88.4 81.9 | 67.3 81.9 73.9
    merged 10-best         | 95.7 31.2 47.0 | 95.3 24.5 38.9
    ILP+SRL-f-10, DEV.CONF | 75.1 82.9 78.8 | 80.6 75.7 78.1
    united, DEV.CONF       | 82.3 81.7 82.0 | 81.5 73.4 77.3
    """,
)

LINKS_BEFORE_ILP = {"overlap": Metrics(60.5, 50.5, 55.0)}
