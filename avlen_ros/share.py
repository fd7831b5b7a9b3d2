"""Where the package's own files are: `config/`, the interface definitions and `compat/`."""

from pathlib import Path


def share_folder() -> Path:
    here = Path(__file__).parent
    in_wheel, in_checkout = here / "share", here.parent
    for folder in (in_wheel, in_checkout):
        if (folder / "config" / "agent.yaml").exists():
            return folder
    from ament_index_python import get_package_share_directory

    return Path(get_package_share_directory("avlen_ros"))
