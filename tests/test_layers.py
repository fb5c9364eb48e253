"""Imports point down the layers, and no two folders import each other."""

import ast
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "symrules"
LAYERS = [
    {"__main__"},
    {"cli", "editor"},
    {"estimators"},
    {"selection"},
    {"training"},
    {"model"},
    {"report", "export", "importers", "updating"},
    {"analysis"},
    {"learners"},
    {"engines"},
    {"language"},
    {"relations"},
    {"data"},
    {"support"},
    {"__init__", "errors", "program", "rules", "schema"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
FOLDERS = sorted(path.parent for path in PACKAGE.rglob("__init__.py"))


def imports(path):
    """Each imported name as a path of words, wherever in the file it stands."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def import_graph(folder):
    """For each module and folder directly inside a folder, the others there that it imports."""
    prefix = list(folder.relative_to(ROOT).parts)
    graph = {
        path.stem: set() for path in folder.iterdir() if path in FOLDERS or path.suffix == ".py"
    }
    for path in folder.rglob("*.py"):
        part = Path(path.relative_to(folder).parts[0]).stem
        for words in imports(path):
            if words[: len(prefix)] == prefix and (inside := words[len(prefix) :]):
                graph[part] |= {inside[0]} & graph.keys() - {part}
    return graph


def test_imports_point_down_the_layers():
    graph = import_graph(PACKAGE)
    assert graph.keys() == DEPTH.keys()
    upward = [(part, used) for part in graph for used in graph[part] if DEPTH[used] < DEPTH[part]]
    assert upward == []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_no_parts_of_a_folder_import_each_other(folder):
    TopologicalSorter(import_graph(folder)).prepare()  # Raises an error that names any cycle.


def test_learners_see_only_coded_columns():
    assert import_graph(PACKAGE)["learners"].isdisjoint({"engines", "language", "relations"})


def test_one_module_imports_pyswip():
    users = [p for p in PACKAGE.rglob("*.py") if any(words[0] == "pyswip" for words in imports(p))]
    assert len(users) == 1


def test_every_folder_is_installed():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = {".".join(folder.relative_to(ROOT).parts) for folder in FOLDERS}
    assert packages <= set(settings["tool"]["setuptools"]["packages"])
