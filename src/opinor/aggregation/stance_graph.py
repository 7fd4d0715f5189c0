"""The stance table as a directed network with signed, weighted edges."""

import re
from pathlib import Path
from typing import Any

import networkx

from opinor.aggregation.summary_table import SummaryTable
from opinor.formats.atomic_write import write_atomically
from opinor.formats.tabular.opinion_table import rename_colliding_columns

# Our own edge attributes, and those that networkx or Gephi interpret.
_RESERVED_ATTRIBUTES = frozenset("weight sign id key label type kind start end viz spells slices source".split())
_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SIGN_COLORS = {1: {"r": 11, "g": 114, "b": 104}, -1: {"r": 185, "g": 63, "b": 28}, 0: {"r": 140, "g": 146, "b": 156}}


def build_stance_graph(table: SummaryTable) -> networkx.DiGraph[str]:
    """Return one edge for each row. A grouped table has parallel edges, so it becomes a multigraph.

    `weight` is never negative, since layout and centrality algorithms assume that. `sign` holds the direction.
    """
    group_columns = rename_colliding_columns(list(table.column_types)[2:-3], _RESERVED_ATTRIBUTES)
    group_attributes = list(map(_sanitize_xml, group_columns))
    graph: networkx.DiGraph[str] = networkx.MultiDiGraph() if group_attributes else networkx.DiGraph()
    for holder, target, *group_values, positive, negative, document_count in table.rows:
        attributes: dict[str, Any] = {
            name: _sanitize_xml(value or "") for name, value in zip(group_attributes, group_values, strict=True)
        }
        attributes |= {
            "weight": positive + negative,
            "sign": (positive > negative) - (positive < negative),
            "positive": positive,
            "negative": negative,
            "documents": document_count,
        }
        graph.add_edges_from([(_sanitize_xml(holder), _sanitize_xml(target), attributes)])
    networkx.set_node_attributes(graph, {node: {"label": node} for node in graph})
    return graph


def write_stance_graph(table: SummaryTable, path: Path) -> None:
    """Write GEXF or GraphML, according to the suffix of `path`."""
    graph = build_stance_graph(table)
    is_gexf = path.suffix.lower() == ".gexf"
    # By default a multigraph's GraphML edge ids restart for each pair of nodes, but the format needs unique ones.
    for edge_index, (_, _, attributes) in enumerate(graph.edges(data=True)):
        attributes["id"] = str(edge_index)
        if is_gexf:
            attributes["viz"] = {"color": _SIGN_COLORS[attributes["sign"]]}
    with write_atomically(path) as file:
        if is_gexf:
            networkx.write_gexf(graph, file)
        else:
            networkx.write_graphml(graph, file, edge_id_from_attribute="id")


def _sanitize_xml(text: str) -> str:
    return _INVALID_XML_CHARACTER.sub("\ufffd", text)
