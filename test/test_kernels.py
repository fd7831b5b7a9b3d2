"""Numba's cache notices a change only in a kernel's own file, and freezes all that it names."""

import ast

import pytest
from test_layers import CORE


def names(*nodes):
    return {x.id for node in nodes for x in ast.walk(node) if isinstance(x, ast.Name)}


def kernels(source):
    """Each kernel's definition, with the names in it that depend on another of our files."""
    foreign, compilers = set(), {"njit"}
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("avlen_"):
            foreign |= {alias.asname or alias.name for alias in node.names} - compilers
        elif isinstance(node, ast.Assign):
            for group in (foreign, compilers):
                if names(node.value) & group:
                    group |= names(*node.targets)
        elif isinstance(node, ast.FunctionDef) and names(*node.decorator_list) & compilers:
            yield node, names(*node.body) & foreign


@pytest.fixture(scope="module")
def found():
    return [kernel for path in CORE.rglob("*.py") for kernel in kernels(path.read_text("utf-8"))]


def test_a_constant_made_from_another_files_is_noticed():
    source = "from avlen_core.x import A\nB = 2 * A\nfast = njit()\n@fast\ndef f(): return B"
    assert [frozen for _, frozen in kernels(source)] == [{"B"}]


def test_no_kernel_freezes_a_value_or_a_kernel_of_another_file(found):
    assert len(found) >= 50 and not [(node.name, frozen) for node, frozen in found if frozen]


def test_every_kernel_says_what_its_arrays_hold(found):
    assert not [node.name for node, _ in found if not ast.get_docstring(node)]
