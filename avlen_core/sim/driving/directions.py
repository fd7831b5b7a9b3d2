"""The oracle's route for a robot that is off the grid: on a grid of the robot's own."""

from __future__ import annotations

import math
from itertools import accumulate

import numpy as np

from avlen_core.passages import find_passages
from avlen_core.sim.driving.obstacles import Obstacles
from avlen_core.sim.episodes import Episode
from avlen_core.sim.graph import UNREACHABLE, NavGraph, Paths, State, hops
from avlen_core.types import MOVES, Action, Pose

_WIDEST, _NEAR_METRES = 40, 2.0


def directions(
    episode: Episode, obstacles: Obstacles, pose: Pose, radius: float, steps: int
) -> tuple[list[Pose], list[Action]]:
    """Up to `steps` actions towards the goal, with the pose before each."""
    scene = episode.scene
    reach = min(math.ceil(np.abs(pose.to_local(*scene.graph.points.T)).max()) + 1, _WIDEST)
    side = 2 * reach + 1
    joined, shifts = find_passages(obstacles.free_around(pose, side, radius))
    shifts[reach, reach] = 0
    local = (np.moveaxis(np.mgrid[:side, :side], 0, -1) - reach + shifts).reshape(-1, 2)
    numbers, neighbours = np.arange(side**2).reshape(side, side), np.full((side, side, 4), -1, "i4")
    for axis in (0, 1):
        near, far = ((slice(None),) * axis + (part,) for part in np.s_[:-1, 1:])
        neighbours[..., axis][near] = np.where(joined[axis][near], numbers[far], -1)
        neighbours[..., axis + 2][far] = np.where(joined[axis][near], numbers[near], -1)
    graph, here = NavGraph(local, neighbours.reshape(-1, 4)), side**2 // 2
    reached = np.flatnonzero(hops(graph.neighbours, np.array([here])) < UNREACHABLE)
    places = np.stack(pose.to_world(*local[reached].T), axis=1)
    goals = reached[scene.reaches(places, episode.goal)]
    if not len(goals):
        # This grid misses a narrow way, or is too small. The scene's own always has one.
        states, actions = episode.paths.follow(_nearest_state(scene.graph, obstacles, pose), steps)
        if actions[0] == Action.STOP:
            # The robot is near that node, but is not in reach itself.
            return _last_step(episode, pose, steps)
        return list(map(scene.graph.pose, states)), actions
    states, actions = Paths(graph, goals).follow(State(here, 0), steps)
    return [pose.then(graph.pose(state)) for state in states], actions


def _last_step(episode: Episode, pose: Pose, steps: int) -> tuple[list[Pose], list[Action]]:
    """Turn to the goal, step forward and stop."""
    box = episode.goal.footprint
    forward, left = pose.to_local(*np.clip(pose[:2], box[:2], box[2:]).tolist())
    turns = round(math.atan2(left, forward) / (math.pi / 2))
    actions = [Action.LEFT if turns > 0 else Action.RIGHT] * abs(turns) + [Action.FORWARD]
    poses = accumulate((MOVES[action] for action in actions), Pose.then, initial=pose)
    return list(poses)[:steps], [*actions, Action.STOP][:steps]


def _nearest_state(graph: NavGraph, obstacles: Obstacles, pose: Pose) -> State:
    """Its node has nothing between it and the robot, if any near one does."""
    forward, left = pose.to_local(*graph.points.T)
    metres = np.hypot(forward, left)
    hidden = obstacles.ranges(pose, np.arctan2(left, forward), _NEAR_METRES) < metres
    node = int((metres + _NEAR_METRES * hidden).argmin())
    return State(node, round(pose.yaw / (math.pi / 2)) % 4)
