"""ROS 2 nodes for the agent.

colcon replaces this file with a generated one. After a pip install, it makes `avlen_ros.msg`,
`.srv` and `.action` importable: from a sourced workspace, or else from a cache built on first use.
"""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, PathFinder
from pkgutil import extend_path

__path__ = extend_path(__path__, __name__)


class _InterfaceFinder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in ("avlen_ros.msg", "avlen_ros.srv", "avlen_ros.action"):
            return None
        from avlen_ros.interfaces import load

        __path__.append(str(load("avlen_ros") / "avlen_ros"))
        return PathFinder.find_spec(name, __path__)


sys.meta_path.append(_InterfaceFinder)
