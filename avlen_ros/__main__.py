"""`python -m avlen_ros NODE [--ros-args ...]` starts one node."""

import gc
import importlib
import pkgutil
import signal
import sys
from types import ModuleType

from avlen_core.errors import UserError, unknown_name
from avlen_core.terminal import announce_compiling, printable
from avlen_ros import nodes

NODES = tuple(module.name for module in pkgutil.iter_modules(nodes.__path__))


def _imported(name: str) -> ModuleType:
    """What imports make is here to stay, and searching it for garbage would take seconds."""
    gc.disable()
    module = importlib.import_module(f"{nodes.__name__}.{name}")
    gc.freeze()
    gc.enable()
    return module


def start(name: str) -> None:
    # Importing PyTorch takes seconds. Ctrl-C in that time must not print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    announce_compiling()
    try:
        if name not in NODES:
            raise unknown_name("node", name, NODES)
        _imported(name).main()
    except (UserError, OSError) as error:
        sys.exit(f"{name}: {printable(str(error))}")


if __name__ == "__main__":
    start(sys.argv.pop(1) if len(sys.argv) > 1 else "")
