"""Finding what a data folder lacks, before a run does."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from avlen_core.errors import UserError
from avlen_core.sim.backends.soundspaces1.layout import AZIMUTHS, SPLITS
from avlen_core.sim.backends.soundspaces1.listing import episode_files, read_entries
from avlen_core.sim.backends.soundspaces1.stored import Observations, read_response, read_sound
from avlen_core.sim.backends.soundspaces1.world import SoundSpaces, placed

_NAMED_RESPONSES = 3


@dataclass
class Findings:
    episodes: dict[str, int] = field(default_factory=dict)
    """For each split that is there."""
    absent_splits: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def check_data(world: SoundSpaces, deep: bool = False) -> Findings:
    """Only `deep` reads the responses and the pictures. Otherwise they need only be there."""
    return _Check(world, deep).run()


class _Check:
    def __init__(self, world: SoundSpaces, deep: bool) -> None:
        self._world, self._layout, self._deep = world, world.layout, deep
        self._problems: dict[str, None] = {}
        self._sounds: set[Path] = set()
        self._receivers: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        """For each scan and source, the nodes that it may be heard from."""
        self._broken_scans: set[str] = set()

    def run(self) -> Findings:
        findings = Findings()
        for split in SPLITS:
            if not self._layout.index(split).parent.exists():
                findings.absent_splits.append(split)
                continue
            findings.episodes[split] = 0
            with self._noting():
                for path in episode_files(self._layout, split):
                    with self._noting():
                        findings.episodes[split] += self._episodes(path, split)
                if not findings.episodes[split]:
                    raise UserError(f"{self._layout.index(split)} and its shards gave no episodes")
        if not findings.episodes:
            self._present(self._layout.index("test"))
        for path in sorted(self._sounds):
            with self._noting():
                if self._present(path):
                    read_sound(path)
        for scan in sorted(self._receivers):
            self._scan(scan)
        findings.problems = list(self._problems)
        return findings

    def _episodes(self, path: Path, split: str) -> int:
        entries = read_entries(path)
        for entry in entries:
            self._sounds |= {
                self._layout.sound(entry.sound, heard) for heard in (False, split == "test")
            }
            if entry.distractor:
                self._sounds.add(self._layout.distractor(entry.distractor[0]))
            if self._readable(entry.scan):
                with self._noting():
                    part, _, sources, _ = placed(entry, self._world.scan(entry.scan))
                    for source in sources:
                        self._receivers[entry.scan][source].update(part.numbers.tolist())
        return len(entries)

    def _readable(self, scan: str) -> bool:
        if scan not in self._receivers:
            self._receivers[scan].clear()
            self._broken_scans.add(scan)
            if all(
                [self._present(self._layout.points(scan)), self._present(self._layout.graph(scan))]
            ):
                with self._noting():
                    self._world.scan(scan)
                    self._broken_scans.remove(scan)
        return scan not in self._broken_scans

    def _scan(self, scan: str) -> None:
        layout, options = self._layout, self._world.options
        if options.renderer == "habitat" or options.sound == "soundspaces2":
            self._present(layout.mesh(scan))
        if (
            options.renderer == "soundspaces1"
            and self._present(layout.observations(scan))
            and self._deep
        ):
            observations = Observations(layout.observations(scan))
            with self._noting():
                for node in sorted(set().union(*self._receivers[scan].values())):
                    for degrees in AZIMUTHS:
                        observations.frame(node, degrees)
        if options.sound == "soundspaces1":
            heard = self._receivers[scan]
            names = {f"{node}_{source}.wav" for source in heard for node in heard[source]}
            for azimuth in AZIMUTHS:
                self._responses(layout.responses(scan, azimuth), names)

    def _responses(self, folder: Path, names: set[str]) -> None:
        if not folder.is_dir():
            self._problems[f"{folder} is missing"] = None
            return
        there = names & {path.name for path in folder.iterdir()}
        if missing := sorted(names - there):
            more = len(missing) - _NAMED_RESPONSES
            listed = ", ".join(missing[:_NAMED_RESPONSES])
            if more > 0:
                listed += f" and {more} more"
            self._problems[f"{folder} lacks {listed}"] = None
        for name in sorted(there) if self._deep else ():
            with self._noting():
                read_response(folder / name)

    def _present(self, path: Path) -> bool:
        if not path.is_file():
            self._problems[f"{path} is missing"] = None
        return path.is_file()

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except (UserError, OSError) as error:
            self._problems[str(error).partition(": `avlen check")[0]] = None
