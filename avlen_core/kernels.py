"""Numba's compiler, with a cache that may be damaged, full or read-only.

Numba's own would crash on a damaged file, and refuses to start where it cannot write.
"""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

_DIGEST_BYTES = 32


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, always cached on disk."""

    def compiled(function: Callable[..., Any]) -> Any:
        kernel = numba.njit(**options)(function)
        with suppress(RuntimeError):  # There is no folder for a cache, so each start compiles.
            kernel._cache = _Cache(function)
        return kernel

    return compiled


class _CheckedFiles(caching.IndexDataCacheFile):
    """Each ends in its checksum, which pickle passes over."""

    def _dump(self, value: Any) -> bytes:
        content: bytes = super()._dump(value)
        return content + hashlib.sha256(content).digest()

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # A damaged pickle raises nearly anything.
            return {}

    def _load_data(self, name: str) -> Any:
        stored = Path(self._data_path(name)).read_bytes()
        whole = hashlib.sha256(stored[:-_DIGEST_BYTES]).digest() == stored[-_DIGEST_BYTES:]
        return super()._load_data(name) if whole else None


def _read_only(locator: Any) -> Any:
    """Numba's `locator` of a cache's folder, content with one that only exists."""
    return type(locator.__name__, (locator,), {"ensure_cache_path": _check_folder})


def _check_folder(locator: Any) -> None:
    Path(locator.get_cache_path()).stat()


class _Results(caching.CompileResultCacheImpl):
    _writable = caching.CompileResultCacheImpl._locator_classes
    _locator_classes = [*_writable, *map(_read_only, _writable)]


class _Cache(caching.FunctionCache):
    _impl_class = _Results

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedFiles

    def save_overload(self, sig: Any, data: Any) -> None:
        _announce_compiling()
        with suppress(OSError):
            super().save_overload(sig, data)


@cache
def _announce_compiling() -> None:
    logging.getLogger(__name__).info("Compiling for this machine, once. It can take a minute.")
