"""One search: its memory, its budget of queries, and which option has control."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.hearing import hear
from avlen_core.agent.memory import Memory
from avlen_core.agent.options import Guide
from avlen_core.agent.triggers import Moment
from avlen_core.types import ANSWER_STEPS, Action, Array, Observation, Pose, Rig

_TICKS = 2**16


@dataclass
class _Guidance:
    guide: Guide
    horizon: int
    start: Pose
    followed: list[Action] = field(default_factory=list)


class Search:
    def __init__(self, rig: Rig, category: str | None, budget: int) -> None:
        self.rig, self.category, self.budget = rig, category, budget
        self.memory = Memory(rig.camera, category)
        self.query_steps: list[int] = []
        self._origin: Pose | None = None
        self._guidance: _Guidance | None = None

    @property
    def step(self) -> int:
        return len(self.memory.actions)

    @property
    def queries_left(self) -> int:
        return self.budget - len(self.query_steps)

    @property
    def may_ask(self) -> bool:
        return self.queries_left > 0 and self.query_steps[-1:] != [self.step]

    def spend_query(self) -> None:
        self.query_steps.append(self.step)

    def be_guided(self, guide: Guide, horizon: int = ANSWER_STEPS) -> None:
        self._guidance = _Guidance(guide, horizon, self.memory.pose)

    def guided_action(self) -> Action | None:
        """The answer's move for this step. None means that πg has control."""
        guidance = self._guidance
        if guidance is None:
            return None
        going = len(guidance.followed) < guidance.horizon
        action = guidance.guide.next_action(self.memory.lattice) if going else None
        if action is None:
            self.memory.note_advice(guidance.start, guidance.followed)
            self._guidance = None
        else:
            guidance.followed.append(action)
        return action

    def moment(
        self, inputs: dict[str, Array], logits: Array, goal: Array, action: Action
    ) -> Moment:
        """What a trigger may know, from the navigator's inputs and outputs for this step."""
        chances = np.exp(logits - logits.max())
        return Moment(
            step=self.step,
            chances=chances / chances.sum(),
            action=action,
            queries_left=self.queries_left,
            steps_since_query=self.step - self.query_steps[-1] if self.query_steps else None,
            goal=np.exp(goal),
            distances=self.memory.lattice.distances.ravel(),
            hearing=inputs["scalars"],
        )

    def own_pose(self, odometry: Pose) -> Pose:
        """`odometry` in the frame of the search's start.

        It is rounded, so that a pose which has been through a quaternion gives the same moves.
        """
        self._origin = self._origin or odometry
        x, y, yaw = odometry.relative_to(self._origin)
        turns = round(yaw / math.tau * _TICKS) % _TICKS / _TICKS
        return Pose(round(x * _TICKS) / _TICKS, round(y * _TICKS) / _TICKS, turns * math.tau)


def perceive(
    searches: Sequence[Search], observations: Sequence[Observation], checkpoint: Checkpoint
) -> None:
    """Add each search's observation to its memory, running the networks once for all."""
    frames, audio, odometry = zip(*observations, strict=True)
    views = checkpoint.segmenter.look(frames, [search.rig.camera for search in searches])
    ears = [search.rig.ears for search in searches]
    hearings = hear(checkpoint, audio, ears, [search.category for search in searches])
    for search, view, hearing, pose in zip(searches, views, hearings, odometry, strict=True):
        search.memory.see(view, search.own_pose(pose))
        search.memory.hear(hearing)
