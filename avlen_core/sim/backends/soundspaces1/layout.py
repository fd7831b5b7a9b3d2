"""Where each file lies in a data folder."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from avlen_core.errors import UserError

SPLITS = ("train", "val", "test", "train_distractor", "val_distractor", "test_distractor")
AZIMUTHS = (0, 90, 180, 270)


@dataclass(frozen=True)
class Layout:
    root: Path

    def __post_init__(self) -> None:
        if not self.root.is_dir():
            raise UserError(f"{self.root}: no such folder of SoundSpaces data")

    def points(self, scan: str) -> Path:
        return self.root / "metadata/mp3d" / scan / "points.txt"

    def graph(self, scan: str) -> Path:
        return self.root / "metadata/mp3d" / scan / "graph.pkl"

    def responses(self, scan: str, azimuth: int) -> Path:
        """The folder of files named RECEIVER_SOURCE.wav. Azimuth grows to the right."""
        return self.root / "binaural_rirs/mp3d" / scan / str(azimuth)

    def observations(self, scan: str) -> Path:
        return self.root / "scene_observations/mp3d" / f"{scan}.pkl"

    def mesh(self, scan: str) -> Path:
        return self.root / "scene_datasets/mp3d" / scan / f"{scan}.glb"

    def sound(self, sound_id: str, heard: bool = False) -> Path:
        """With `heard`, the category's sound from `test_heard`, or else from training itself."""
        sounds = self.root / "sounds/semantic_splits"
        if not heard:
            return sounds / sound_id
        folder = "test_heard" if (sounds / "test_heard").is_dir() else "train"
        return sounds / folder / PurePosixPath(sound_id).name

    def distractor(self, sound_id: str) -> Path:
        return self.root / "sounds/1s_all_distractor" / sound_id

    def index(self, split: str) -> Path:
        return self.root / "datasets/semantic_audionav/mp3d/v1" / split / f"{split}.json.gz"


def inside(name: object) -> str:
    """A path from an episode file, which may not lead out of its folder."""
    if not isinstance(name, str) or name.startswith("/") or ".." in name.split("/") or "\0" in name:
        raise ValueError(f"{name!r:.80} is not a path within the data")
    return name


def present(path: Path) -> Path:
    if not path.is_file():
        raise UserError(f"{path} is missing: `avlen check --data` lists all that is")
    return path
