import os
import shutil

import pytest

from avlen_ros import interfaces
from avlen_ros.share import share_folder

SOURCE = share_folder() / "compat" / "tf2_msgs"


@pytest.fixture
def prefix(tmp_path, monkeypatch):
    """A complete copy, in a cache of the test's own."""
    built = interfaces.built("tf2_msgs", SOURCE)
    monkeypatch.setattr(interfaces, "cache_folder", lambda: tmp_path)
    return shutil.copytree(built, tmp_path / built.name)


def test_a_complete_cache_is_used_with_nothing_written(prefix, tmp_path):
    assert interfaces.built("tf2_msgs", SOURCE) == prefix and list(tmp_path.iterdir()) == [prefix]


def test_a_library_that_is_cut_short_is_built_again(prefix):
    os.truncate(library := next(prefix.glob("lib/*.so")), 1000)
    assert interfaces.built("tf2_msgs", SOURCE) == prefix and library.stat().st_size > 1000
