"""Imports point down the layers, never up."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "symrules"
LAYERS = [
    {"__main__"},
    {"cli"},
    {"estimators"},
    {"comparison", "parallel", "tradeoff"},
    {"choice", "training"},
    {"prior", "privacy"},
    {"model"},
    {"loader", "saving"},
    {"analysis", "export"},
    {"learners"},
    {"logic"},
    {"language"},
    {"data"},
    {"__init__", "collector", "errors", "files", "kernels", "program", "rules", "schema"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("part", sorted({path.stem for path in PACKAGE.glob("*.py")} | {*DEPTH}))
def test_imports_follow_the_layers(part):
    paths = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    assert paths
    for path in paths:
        for library, *inside in imports(path):
            assert library != "pyswip" or path == PACKAGE / "logic/engine.py"
            if library == "symrules" and inside[0] in DEPTH and part != "__init__":
                assert DEPTH[inside[0]] >= DEPTH[part], f"{path.name} imports {inside[0]}"
                if part == "learners":
                    assert inside[0] not in ("logic", "language"), path.name
