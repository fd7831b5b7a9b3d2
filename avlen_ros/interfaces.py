"""Building interface packages into a cache, for a Python that has no colcon workspace."""

from __future__ import annotations

import ctypes
import fcntl
import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from avlen_core.errors import UserError
from avlen_core.files import cache_folder, make_folder, replacing
from avlen_ros.share import share_folder

_DEFINITIONS = ("CMakeLists.txt", "package.xml", "msg/*.msg", "srv/*.srv", "action/*.action")
_LOADED = ("lib/*.so", "python/**/*.so", "python/**/*.py")
_INCLUDES_OF_A_BUILD_MACHINE = re.compile(r'"(/[^";]*/include/python3[^";]*);/[^";]*/numpy/[^";]*"')


def require_ros() -> None:
    if importlib.util.find_spec("rclpy") is None:
        raise UserError("there is no ROS 2 here: source yours, or install the extra `ros` with pip")


def provide_tf2_msgs() -> None:
    """Make `tf2_msgs` importable. ROS's own is used wherever it exists."""
    if importlib.util.find_spec("tf2_msgs") is None:
        sys.path.append(str(load("tf2_msgs")))


@cache
def load(package: str) -> Path:
    """Build `package` unless it is cached, load its libraries, and return its Python folder."""
    source = share_folder() if package == "avlen_ros" else share_folder() / "compat" / package
    prefix = built(package, source)
    # ROS opens type support by bare file name, which finds a library that is already loaded.
    for library in sorted(prefix.glob("lib/*_c*.so")):
        ctypes.CDLL(str(library))
    return prefix / "python"


def built(package: str, source: Path) -> Path:
    """The cached folder that holds `lib` and `python` of the interface package in `source`."""
    require_ros()
    cache_home = cache_folder()
    prefix = cache_home / f"{package}-{_fingerprint(source)}"
    if _is_whole(prefix):
        return prefix
    make_folder(cache_home)
    with (cache_home / f"{package}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_whole(prefix):
            _build(package, source, prefix)
            with replacing(prefix / "complete") as scratch:
                scratch.write_bytes(_checksum(prefix))
    return prefix


def _is_whole(prefix: Path) -> bool:
    """A library that is cut short would end the process with SIGBUS."""
    try:
        return (prefix / "complete").read_bytes() == _checksum(prefix)
    except OSError:
        return False


def _checksum(prefix: Path) -> bytes:
    digest = hashlib.sha256()
    for file in sorted(x for pattern in _LOADED for x in prefix.glob(pattern)):
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest().encode()


def repair_wheels() -> None:
    """Point the ROS wheels' CMake files at this Python's headers, not their build machine's."""
    ours = f'"{sysconfig.get_path("include")};{np.get_include()}"'
    for file in Path(sys.prefix).glob("share/*/cmake/*generator_pyExport.cmake"):
        text = file.read_text()
        found = _INCLUDES_OF_A_BUILD_MACHINE.search(text)
        if found and not Path(found[1]).exists():
            file.write_text(text.replace(found[0], ours))


def build_environment() -> dict[str, str]:
    """The environment in which CMake or colcon finds this Python's ROS."""
    repair_wheels()
    additions = {"PATH": str(Path(sys.executable).parent)}
    if Path(sys.prefix, "share", "ament_index").is_dir():
        additions |= {"AMENT_PREFIX_PATH": sys.prefix, "CMAKE_PREFIX_PATH": sys.prefix}
    return dict(os.environ) | {
        name: os.pathsep.join(filter(None, [first, os.environ.get(name)]))
        for name, first in additions.items()
    }


def _fingerprint(source: Path) -> str:
    rclpy = importlib.util.find_spec("rclpy")
    assert rclpy and rclpy.origin
    digest = hashlib.sha256(f"{sys.version} {np.__version__}".encode())
    definitions = [file for pattern in _DEFINITIONS for file in sorted(source.glob(pattern))]
    # The messages are built against the ROS whose manifest this is.
    manifests = [p / "share/rclpy/package.xml" for p in Path(rclpy.origin).parents]
    for file in (*definitions, *filter(Path.exists, manifests)):
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()[:16]


def _build(package: str, source: Path, prefix: Path) -> None:
    environment = build_environment()
    for tool in ("cmake", "make", "c++"):
        if not shutil.which(tool, path=environment["PATH"]):
            raise UserError(f"building the ROS interfaces needs `{tool}`, which is not installed")
    print(
        f"Building the {package} interfaces into {prefix}. It takes a minute, once.",
        file=sys.stderr,
    )
    shutil.rmtree(prefix, ignore_errors=True)
    prefix.mkdir()
    settings = {
        "CMAKE_INSTALL_PREFIX": prefix,
        "CMAKE_INSTALL_RPATH": prefix / "lib",
        "PYTHON_INSTALL_DIR": "python",
        "Python3_EXECUTABLE": sys.executable,
        "PYTHON_EXECUTABLE": sys.executable,
        "BUILD_TESTING": "OFF",
        "INTERFACES_ONLY": "ON",
    }
    # An outer make's job server is not ours to use.
    environment.pop("MAKEFLAGS", None)
    with tempfile.TemporaryDirectory() as build, (prefix / "build.log").open("w") as log:
        for command in (
            ["cmake", "-S", str(source), *(f"-D{key}={value}" for key, value in settings.items())],
            ["cmake", "--build", ".", "--target", "install", "-j", str(os.cpu_count() or 1)],
        ):
            if subprocess.call(command, cwd=build, env=environment, stdout=log, stderr=log):
                raise UserError(f"the {package} interfaces did not build: see {log.name}")
