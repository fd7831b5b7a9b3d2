"""Training pairs for πl and the speaker: a person's words, and the moves that they stand for."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avlen_core.agent.language.dialogue_log import LoggedExchange
from avlen_core.choices import MAX_INSTRUCTION_CHARACTERS
from avlen_core.errors import UserError
from avlen_core.sim.backends.soundspaces1.world import SoundSpaces
from avlen_core.sim.graph import NavGraph, Paths, State, lay_grid
from avlen_core.sim.house import empty_room
from avlen_core.sim.scene import Scene
from avlen_core.sim.world import World
from avlen_core.train.language.r2r import Passage, read_r2r
from avlen_core.types import Action, Array, Camera, Frame, Pose

MOST_MOVES = 16
_STAIRS = 0.6
_FARTHEST_NODE = 1.5
_HIGHEST_CAMERA = 3.0
_TURNS = (Action.LEFT, Action.RIGHT)


class Pair(NamedTuple):
    text: str
    actions: tuple[Action, ...]
    scan: str
    start: Pose
    """In the scan."""
    stage: Callable[[Pose], tuple[Scene, State]]
    """From `start`, the scene to walk it in and the state to begin in."""

    def walk(self, camera: Camera) -> tuple[list[Pose], list[Frame]]:
        """The pose and the picture before each move, and after the last."""
        scene, start = self.stage(self.start)
        states = accumulate(self.actions, scene.graph.after, initial=start)
        poses = [scene.graph.pose(state) for state in states]
        return poses, [scene.sight.render(pose, camera) for pose in poses]


class _Ground(NamedTuple):
    """A graph, and the node under each viewpoint of a path, or -1."""

    graph: NavGraph
    nodes: list[int]
    stage: Callable[[Pose], tuple[Scene, State]]


class Counts(NamedTuple):
    pairs: int
    chunks: int
    scans: int
    scans_without_graph: list[str]


def read_pairs(r2r: Path, graphs: Path | None, world: World) -> tuple[list[Pair], Counts]:
    """On SoundSpaces data the moves are on its graphs. Otherwise they are on an open grid.

    Left out are chunks on stairs, off the graph, with no move or with over MOST_MOVES.
    """
    passages, absent = read_r2r(r2r, graphs or r2r.parent / "connectivity")
    pairs: list[Pair] = []
    for passage in passages:
        if not isinstance(world, SoundSpaces):
            pairs += _pairs(passage, _open_ground(passage.viewpoints))
        elif world.layout.graph(passage.scan).exists() and (ground := _scanned(passage, world)):
            pairs += _pairs(passage, ground)
    if not pairs:
        raise UserError(f"{r2r} has no chunk that can be walked on the graphs at hand")
    chunks, scans = sum(len(x.chunks) for x in passages), {x.scan for x in passages}
    return pairs, Counts(len(pairs), chunks, len(scans), absent)


def pairs_of(dialogue: Sequence[LoggedExchange]) -> list[Pair]:
    """For a πl that needs pictures, which a log lacks: they are of a bare room."""
    moved = (entry for entry in dialogue if entry.actions)
    return [Pair(x.text, x.actions[:MOST_MOVES], "", Pose(), _in_a_bare_room) for x in moved]


def common_words(pairs: Sequence[Pair]) -> list[str]:
    """Those that the speaker has more than one example of."""
    counts = Counter(word for pair in pairs for word in pair.text.split())
    return sorted(word for word, count in counts.items() if count > 1)


def _pairs(passage: Passage, ground: _Ground) -> Iterator[Pair]:
    graph, nodes, stage = ground
    state = State(nodes[0], round(passage.yaw / (math.pi / 2)) % 4)

    def leg(at: State, viewpoint: int) -> list[Action]:
        paths = Paths(graph, np.array([nodes[viewpoint]]))
        return paths.follow(at, int(paths.moves[at]))[1]

    for chunk in passage.chunks:
        text, first, last = chunk
        if min(nodes[: last + 1]) < 0:
            return
        start = reduce(graph.after, leg(state, first), state)
        actions: list[Action] = []
        for viewpoint in range(first + 1, last + 1):
            actions += leg(reduce(graph.after, actions, start), viewpoint)
        if chunk is passage.chunks[-1]:
            actions.append(Action.STOP)
        elif first == last and min(nodes[last + 1 :][:1], default=-1) >= 0:
            # Words that go nowhere, such as "turn left", take the turn that comes next.
            actions = list(takewhile(_TURNS.__contains__, leg(start, last + 1)))
        state = reduce(graph.after, actions, start)
        level = np.ptp(passage.viewpoints[first : last + 1, 2]) < _STAIRS
        if level and 0 < len(actions) <= MOST_MOVES and 0 < len(text) <= MAX_INSTRUCTION_CHARACTERS:
            yield Pair(text, tuple(actions), passage.scan, graph.pose(start), stage)


def _open_ground(viewpoints: Array) -> _Ground:
    cells = (viewpoints[:, :2] - viewpoints[0, :2]).round().astype(int)
    corner, (nx, ny) = cells.min(axis=0), np.ptp(cells, axis=0) + 1
    points = np.argwhere(np.ones((nx, ny))) + corner + viewpoints[0, :2]
    graph = NavGraph(points, lay_grid(0, 0, nx, ny, np.zeros((0, 4))))
    return _Ground(graph, ((cells - corner) @ (ny, 1)).tolist(), _in_a_bare_room)


def _scanned(passage: Passage, data: SoundSpaces) -> _Ground | None:
    scan, numbers = data.scan(passage.scan), []
    for viewpoint in passage.viewpoints:
        *across, up = (viewpoint - scan.points[scan.nodes]).T
        distances = np.where((up >= 0) & (up < _HIGHEST_CAMERA), np.hypot(*across), np.inf)
        numbers.append(scan.nodes[distances.argmin()] if distances.min() <= _FARTHEST_NODE else -1)
    if numbers[0] < 0:
        return None
    part = scan.part_around(numbers[0])
    nodes = {number: node for node, number in enumerate(part.numbers)}

    def stage(start: Pose) -> tuple[Scene, State]:
        heading = round(start.yaw / (math.pi / 2))
        return data.scene(scan, part, (), {}), State(part.node_under(start), heading)

    return _Ground(part.graph, [nodes.get(number, -1) for number in numbers], stage)


_bare_room = cache(partial(empty_room, 2 * MOST_MOVES + 1))


def _in_a_bare_room(_: Pose) -> tuple[Scene, State]:
    room = _bare_room()
    return room, State(len(room.graph.points) // 2, 0)


def some_pairs(pairs: Sequence[Pair], count: int, rng: np.random.Generator) -> list[Pair]:
    """Of one scan, so that one scene is loaded for them all."""
    if not pairs:
        return []
    scan = pairs[int(rng.integers(len(pairs)))].scan
    alike = [pair for pair in pairs if pair.scan == scan]
    return [alike[k] for k in rng.integers(len(alike), size=count)]
