"""Imports run in one direction, from the interfaces down to the data model."""

import ast
from pathlib import Path

import opinor

PACKAGE_DIRECTORY = Path(opinor.__file__).parent
# A component may import those on later lines, and not those on its own line. The longest matching prefix names it.
LAYERS = """
__main__
cli __init__
server integrations papers
report training
aggregation batch
models.loader
classic neural
training.decoder_tuning training.alignment
models
evaluation formats.annotations
corpora
formats
pipeline
holders
decoding text
document progress
spans errors formatting worker_environment
"""
DEPTH_BY_COMPONENT = {name: depth for depth, line in enumerate(LAYERS.split("\n")) for name in line.split()}
# `Document` imports these lazily, for `from_dict` and `_repr_html_`.
ALLOWED_EXCEPTIONS = {("document", "formats"), ("document", "report")}


def list_imports():
    """Yield each module's path within the package, with the path of each Opinor name that it imports."""
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                package, *imported = f"{prefix}{alias.name}".split(".")
                if package == "opinor":
                    yield path.relative_to(PACKAGE_DIRECTORY).with_suffix("").parts, imported or ["__init__"]


def get_component(module_path):
    submodule = ".".join(module_path[:2])
    return submodule if submodule in DEPTH_BY_COMPONENT else module_path[0]


def test_no_component_imports_one_above_or_beside_it():
    edges = {(get_component(importer), get_component(imported)) for importer, imported in list_imports()}
    violations = {(a, b) for a, b in edges if a != b and DEPTH_BY_COMPONENT[a] >= DEPTH_BY_COMPONENT[b]}
    assert violations == ALLOWED_EXCEPTIONS


def test_only_trainers_and_their_callers_import_a_trainer():
    importers = {importer for importer, imported in list_imports() if imported[1:2] == ["train"]}
    assert {importer[0] for importer in importers if "train" not in importer[:-1]} == {"training", "papers", "cli"}


def test_formats_do_not_import_the_pipeline():
    assert not [
        importer for importer, imported in list_imports() if (importer[0], imported[0]) == ("formats", "pipeline")
    ]
