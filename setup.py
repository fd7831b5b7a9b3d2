"""Puts into the wheel what `avlen ros` needs from outside the Python packages."""

from pathlib import Path

import setuptools
from setuptools.command.build_py import build_py


class BuildWithShare(build_py):
    def run(self) -> None:
        super().run()
        share = Path(self.build_lib, "avlen_ros", "share")
        for folder in ("action", "compat", "config", "msg", "srv"):
            self.copy_tree(folder, str(share / folder))
        for file in ("CMakeLists.txt", "package.xml"):
            self.copy_file(file, str(share / file))


if int(setuptools.__version__.partition(".")[0]) < 61:
    # It would pass over pyproject.toml, and install an empty package called UNKNOWN.
    raise SystemExit("avlen_ros needs a newer pip: run `python -m pip install --upgrade pip` first")

setuptools.setup(cmdclass={"build_py": BuildWithShare})
