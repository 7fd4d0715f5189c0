import ast

from opinor.papers.cached_steps import PACKAGE_DIRECTORY, RENDERING_SOURCES, RESULT_SOURCES, find_source_files

# The experiments import these, but only for errors, progress and reading or writing model files.
MODULES_WITHOUT_EFFECT = {"errors", "progress", "models"}


def test_listed_source_paths_exist():
    assert [name for name in (*RESULT_SOURCES, *RENDERING_SOURCES) if not (PACKAGE_DIRECTORY / name).exists()] == []


def test_digest_covers_every_module_that_the_experiments_import():
    hashed_paths = set(find_source_files())
    assert PACKAGE_DIRECTORY / "classic/seeds.txt" in hashed_paths
    patterns = "papers/choi_*.py", "classic/**/*.py", "decoding/*.py"
    experiment_paths = [path for pattern in patterns for path in PACKAGE_DIRECTORY.glob(pattern)]
    nodes = (node for path in experiment_paths for node in ast.walk(ast.parse(path.read_bytes())))
    for module in {node.module for node in nodes if isinstance(node, ast.ImportFrom)}:
        package, *names = module.split(".")
        if package == "opinor" and names[0] not in MODULES_WITHOUT_EFFECT:
            path = PACKAGE_DIRECTORY.joinpath(*names)
            assert (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")) in hashed_paths
