"""Find who reports each selected expression, which becomes an opinion's `via`."""

from collections.abc import Sequence

from opinor.decoding.attributes import get_attributes
from opinor.decoding.candidates import Candidates, SelectedLink


def find_reporter_chains(candidates: Candidates, links: Sequence[SelectedLink]) -> list[list[int] | None]:
    """For each link, return the selected sources that report it, outermost first; None if that is not predicted.

    A reporter's own reporters are part of the chain.
    """
    selected_sources = dict.fromkeys(link.source for link in links if link.source is not None)
    nearest_reporters: dict[SelectedLink, int | None] = {}
    for link in links:
        scores = get_attributes(candidates, link).reporter_scores
        if scores is not None:
            reporters = [source for source in selected_sources if scores[source] and source != link.source]
            nearest_reporters[link] = max(reporters, key=scores.__getitem__) if reporters else None

    # Of a source's expressions, the one that reports others is the outermost, so any unreported one decides.
    reporter_by_source: dict[int | None, int | None] = {}
    for link, reporter in nearest_reporters.items():
        if reporter is None or link.source not in reporter_by_source:
            reporter_by_source[link.source] = reporter

    def build_chain(link: SelectedLink) -> list[int]:
        chain: list[int] = []
        reporter = nearest_reporters[link]
        while reporter is not None and reporter != link.source and reporter not in chain:
            chain.insert(0, reporter)
            reporter = reporter_by_source[reporter]
        return chain

    return [build_chain(link) if link in nearest_reporters else None for link in links]
