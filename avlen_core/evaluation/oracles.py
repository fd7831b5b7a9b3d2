"""What the benchmark tells its oracles, and those other than the speaker."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from avlen_core.agent import Question
from avlen_core.agent.oracle import Answer, GroundTruth
from avlen_core.sim.episodes import Episode
from avlen_core.sim.true_labels import true_labels
from avlen_core.types import ANSWER_STEPS, Action, Pose


def ground_truth(
    episode: Episode, poses: Sequence[Pose], actions: Sequence[Action], labelled: bool
) -> GroundTruth:
    """Of the actions that an environment's `directions` gives, with the pose before each."""
    route = episode.route(poses, actions)
    views = zip(poses, route.frames, strict=True) if labelled else ()
    labels = (true_labels(episode.scene, pose, route.camera, x.depth) for pose, x in views)
    return GroundTruth(route, tuple(labels))


class TrueActionsOracle:
    """For the feedback `actions`."""

    def answer(self, question: Question, truth: GroundTruth) -> Answer:
        return Answer(actions=truth.route.actions[:ANSWER_STEPS])


class ScriptedOracle:
    """For the control `other-text`: it says its lines whatever the truth is, and then declines."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines

    def answer(self, question: Question, truth: GroundTruth) -> Answer:
        return Answer(next(self._lines, ""))
