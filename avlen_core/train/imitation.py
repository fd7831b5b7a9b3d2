"""Training the goal map and πg by DAgger, on the full path from pixels and waveforms."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from avlen_core.agent.lattice import SIDE
from avlen_core.agent.listener import Listener
from avlen_core.agent.memory import Memory
from avlen_core.agent.navigator import Navigator, batch_of, sample_action
from avlen_core.agent.segmenter import Segmenter
from avlen_core.sim.environment import BatchedEnvironment, Environment
from avlen_core.train.loop import Job, Replay, optimise
from avlen_core.train.material import Material
from avlen_core.types import Action, Array, Pose

_ENVIRONMENTS = 24
_BATCH = 64
_STEP_LIMIT = 130
_TEACHER_LEADS_UNTIL = 0.06
_ADVICE_STEPS = 3
_INPUTS = ("planes", "departures", "scalars", "recent")


@dataclass
class _Searcher:
    """One slot's memory, and the oracle that sometimes advises it."""

    memory: Memory
    queries: int
    advice: deque[Action] = field(default_factory=deque)
    advised: tuple[Pose, list[Action]] | None = None


def train_navigator(
    job: Job, navigator: Navigator, segmenter: Segmenter, listener: Listener, material: Material
) -> None:
    unaided: deque[bool] = deque([False], maxlen=200)

    def begin(environment: Environment, rng: np.random.Generator) -> _Searcher:
        episode = environment.episode
        memory = Memory(episode.conditions.camera, episode.told_category)
        return _Searcher(memory, queries=int(rng.choice([0, 0, 3])))

    def batches(rng: np.random.Generator, first: int) -> Iterator[dict[str, Tensor]]:
        world = BatchedEnvironment(material.episodes(rng, 4, 0.55), _ENVIRONMENTS, _STEP_LIMIT)
        searchers = [begin(environment, rng) for environment in world.environments]
        replay = Replay(60_000)
        for update in range(first, job.updates):
            teacher_share = 1 - update / (_TEACHER_LEADS_UNTIL * job.updates)
            with job.autocast(), torch.no_grad():
                _perceive(world, searchers, segmenter, listener)
                rows = [searcher.memory.navigator_inputs() for searcher in searchers]
                logits = navigator(**batch_of(rows))[0].numpy()
            for searcher, environment, row, own in zip(
                searchers, world.environments, rows, logits, strict=True
            ):
                best = environment.episode.paths.best_actions(environment.state)
                if not searcher.advice:
                    replay.add(
                        **{name: value.astype("f2") for name, value in row.items()},
                        best=np.isin(list(Action), best),
                        goal=_goal_places(environment, searcher.memory),
                    )
                action = best[0] if rng.random() < teacher_share else sample_action(own, rng)
                searcher.memory.actions.append(_with_advice(action, searcher, environment, rng))
            _, ended = world.step([searcher.memory.actions[-1] for searcher in searchers])
            for slot, outcome in ended.items():
                if searchers[slot].memory.times_advised == 0:
                    unaided.append(outcome.success)
                searchers[slot] = begin(world.environments[slot], rng)
            yield replay.sample(_BATCH, rng)

    def losses(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        logits, goal = navigator(*(batch[name] for name in _INPUTS))
        # Where paths tie, any of the teacher's actions is right.
        action_loss = -logits.log_softmax(1).masked_fill(~batch["best"], -1e4).logsumexp(1).mean()
        goal_loss = -(goal * batch["goal"]).sum(1).div(batch["goal"].sum(1)).mean()
        return {
            "loss": action_loss + goal_loss,
            "action": action_loss,
            "goal": goal_loss,
            "unaided_success": torch.tensor(np.mean(unaided)),
        }

    optimise(job, navigator, batches, losses, learning_rate=2e-3)


def _perceive(
    world: BatchedEnvironment, searchers: list[_Searcher], segmenter: Segmenter, listener: Listener
) -> None:
    frames, audio, poses = zip(*world.observations, strict=True)
    episodes = [environment.episode for environment in world.environments]
    views = segmenter.look(frames, [episode.conditions.camera for episode in episodes])
    ears = [episode.conditions.hrtf.ears for episode in episodes]
    hearings = listener.listen(audio, ears, [episode.told_category for episode in episodes])
    for searcher, view, hearing, pose in zip(searchers, views, hearings, poses, strict=True):
        searcher.memory.see(view, pose)
        searcher.memory.hear(hearing)
        if searcher.advised and not searcher.advice:
            searcher.memory.note_advice(*searcher.advised)
            searcher.advised = None


def _with_advice(
    action: Action, searcher: _Searcher, environment: Environment, rng: np.random.Generator
) -> Action:
    """Sometimes ask, mostly in place of stopping. Advice is the true path, now and then garbled."""
    chance = 0.8 if action == Action.STOP else 0.015
    if not searcher.advice and searcher.queries and rng.random() < chance:
        searcher.queries -= 1
        steps = environment.episode.paths.follow(environment.state, _ADVICE_STEPS)[1]
        if rng.random() < 0.08:
            steps[rng.integers(len(steps))] = Action(rng.integers(1, len(Action)))
        searcher.advice.extend(steps)
        searcher.advised = (searcher.memory.pose, steps)
    return searcher.advice.popleft() if searcher.advice else action


def _goal_places(environment: Environment, memory: Memory) -> Array:
    """(SIDE * SIDE,) true where STOP would succeed. Places beyond the lattice go to its rim."""
    places = np.zeros((SIDE, SIDE), bool)
    episode = environment.episode
    for point in episode.scene.graph.points[episode.goal.view_points]:
        places[memory.lattice.place(*memory.pose.to_world(*environment.pose.to_local(*point)))] = True
    return places.ravel()
