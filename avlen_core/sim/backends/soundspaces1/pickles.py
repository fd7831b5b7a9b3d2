"""Reading the data's pickles without running them.

Every name that a pickle may ask for is a stand-in from this file. NumPy's own are not safe: an
array of objects can be built over bytes that the file chooses.
"""

from __future__ import annotations

import pickle
import re
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from avlen_core.errors import UserError
from avlen_core.types import Array

_NUMERIC = re.compile(r"[biuf][1248]")


class Attributes:
    """Stands for a networkx graph or one of its views."""

    state: Any = None

    def __setstate__(self, state: Any) -> None:
        self.state = state


class SensorReadings(dict[str, Any]):
    """Stands for Habitat's `Observations`: pictures that have been through its sensors."""


class _Type:
    def __init__(self, code: str, *_: object) -> None:
        if not _NUMERIC.fullmatch(code):
            raise pickle.UnpicklingError(f"it holds arrays of {code!r:.20}, which are not numbers")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: Any) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    values: Array

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        _, shape, kind, fortran, data = state
        self.values = _from_buffer(data, kind, shape, "F" if fortran else "C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self.values.astype(dtype or self.values.dtype)


def _from_buffer(data: bytes, kind: _Type, shape: Any, order: Any) -> Array:
    return np.frombuffer(data, kind.dtype).reshape(shape, order=order)


def _wrapped(*arguments: Any) -> _Array:
    # A real array would let the file call its `__setstate__`.
    array = _Array()
    array.values = _from_buffer(*arguments)
    return array


def _stand_ins() -> dict[tuple[str, str], Any]:
    """New for each file, as a pickle can set attributes on whatever it is given."""
    graph, array, kind = (type(base.__name__, (base,), {}) for base in (Attributes, _Array, _Type))
    names: dict[tuple[str, str], Any] = {
        ("builtins", "dict"): dict,
        ("collections", "OrderedDict"): OrderedDict,
        ("_codecs", "encode"): lambda text, _: text.encode("latin-1"),
        ("networkx.classes.graph", "Graph"): graph,
        ("networkx.classes.coreviews", "AdjacencyView"): graph,
        ("habitat.core.simulator", "Observations"): type("Readings", (SensorReadings,), {}),
        ("numpy", "dtype"): kind,
        ("numpy", "ndarray"): array,
    }
    for view in ("NodeView", "EdgeView", "DegreeView"):
        names["networkx.classes.reportviews", view] = graph
    for core in ("numpy.core", "numpy._core"):
        names[f"{core}.multiarray", "_reconstruct"] = array
        names[f"{core}.multiarray", "scalar"] = lambda k, data: _from_buffer(
            data, k, (), "C"
        ).item()
        names[f"{core}.numeric", "_frombuffer"] = lambda *arguments: _wrapped(*arguments)
    return names


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self._names = _stand_ins()

    def find_class(self, module: str, name: str) -> Any:
        key = "builtins" if module == "__builtin__" else module, name
        if key not in self._names:
            raise pickle.UnpicklingError(
                f"it asks for {module:.60}.{name:.60}, which is not allowed"
            )
        return self._names[key]


def read_pickle(path: Path) -> Any:
    """Arrays come as objects for `np.asarray`, and a graph as `Attributes`."""
    with path.open("rb") as file:
        try:
            return _Unpickler(file).load()
        except Exception as error:  # Damaged opcodes raise nearly anything.
            raise UserError(f"{path} cannot be read: {error or 'it is damaged'}") from None
