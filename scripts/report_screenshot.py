"""Write docs/report.png and docs/network.png from examples/harbour-news.csv. Chromium must be on the PATH.

python scripts/report_screenshot.py [--model NAME_OR_DIRECTORY] [--output-directory DIRECTORY]
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import networkx
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from playwright.sync_api import sync_playwright

from opinor.cli import main as run_cli

ROOT = Path(__file__).parents[1]
MIN_TARGET_WEIGHT = 2
EDGE_STYLES = {
    1: {"color": "#0b7268", "linestyle": "solid", "label": "supports"},
    -1: {"color": "#b93f1c", "linestyle": (0, (3, 1.2)), "label": "opposes"},
    0: {"color": "#8c929c", "linestyle": "dotted", "label": "both equally"},
}
NODE_STYLES = {
    "holder": {"boxstyle": "round,pad=0.45,rounding_size=0.9", "facecolor": "#e6eefb", "edgecolor": "#1f56a8"},
    "target": {"boxstyle": "round,pad=0.45,rounding_size=0.2", "facecolor": "#fdf3d3", "edgecolor": "#8a6100"},
}


def capture_report(report_path, image_path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900}, device_scale_factor=1.5)
        page.goto(report_path.as_uri())
        page.wait_for_selector("main[aria-busy=false]")
        page.screenshot(path=image_path)


def draw_network(graph_path, image_path):
    """Draw holders on the left and targets on the right, without the targets that have only one stance."""
    graph = networkx.read_gexf(graph_path)
    edges = [edge for edge in graph.edges(data=True) if graph.in_degree(edge[1], weight="weight") >= MIN_TARGET_WEIGHT]
    nodes_by_role = {
        "holder": sorted(
            {holder for holder, _, _ in edges}, key=lambda node: (-graph.out_degree(node, "weight"), node)
        ),
        "target": sorted({target for _, target, _ in edges}, key=lambda node: (-graph.in_degree(node, "weight"), node)),
    }
    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.35, 1.35), ylim=(1, 0))
    axes.set_axis_off()
    positions = {}
    for x, (role, nodes) in enumerate(nodes_by_role.items()):
        for row, node in enumerate(nodes):
            y = (row + 0.5) / len(nodes)
            positions[role, node] = x, y
            alignment, margin = ("right", -0.015) if role == "holder" else ("left", 0.015)
            axes.text(x + margin, y, node, ha=alignment, va="center", fontsize=12, bbox=NODE_STYLES[role])
    for holder, target, edge in edges:
        coordinates = zip(positions["holder", holder], positions["target", target], strict=True)
        axes.plot(*coordinates, linewidth=0.4 + 1.1 * edge["weight"], **EDGE_STYLES[edge["sign"]])
    signs = {edge["sign"] for _, _, edge in edges}
    handles = [Line2D([], [], linewidth=2, **style) for sign, style in EDGE_STYLES.items() if sign in signs]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), frameon=False, fontsize=11)
    figure.savefig(image_path, dpi=130)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--output-directory", type=Path, default=ROOT / "docs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temp_directory:
        results, report, network = (Path(temp_directory) / name for name in ("r.jsonl", "report.html", "network.gexf"))
        for command in (
            ["extract", ROOT / "examples" / "harbour-news.csv", "-o", results, "--model", args.model],
            ["report", results, "-o", report, "--title", "The harbour toll"],
            ["stances", results, "-o", network],
        ):
            if exit_status := run_cli(list(map(str, command))):
                return exit_status
        capture_report(report, args.output_directory / "report.png")
        draw_network(network, args.output_directory / "network.png")
    return 0


if __name__ == "__main__":
    sys.exit(main())
