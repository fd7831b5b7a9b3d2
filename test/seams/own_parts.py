"""Parts as a user would write them, outside the package."""

import numpy as np

from avlen_core.agent import Belief, Move, Option, Question
from avlen_core.agent.oracle import Answer
from avlen_core.agent.perception.sight import View
from avlen_core.categories import CATEGORIES
from avlen_core.sim.world import Houses
from avlen_core.types import Action


class SinksEverywhere:
    def __init__(self, model, run):
        pass

    def look(self, frames, cameras):
        pairs = zip(frames, cameras, strict=True)
        return [View.from_masks(x, camera, {"sink": x.depth > 0}) for x, camera in pairs]


class TooFewLabels(SinksEverywhere):
    def look(self, frames, cameras):
        return [x._replace(labels=x.labels[..., :5]) for x in super().look(frames, cameras)]


class AlwaysToilet:
    def __init__(self, model, run):
        pass

    def classify(self, audio, levels):
        return np.eye(len(CATEGORIES))[[CATEGORIES.index("toilet")] * len(audio)]


class Logits(AlwaysToilet):
    def classify(self, audio, levels):
        return 10 * super().classify(audio, levels) - 5


class FirstMove:
    def __init__(self, checkpoint):
        pass

    def answer(self, question, truth):
        return Answer(f"{truth.route.actions[0].word}, for the {question.belief.category}")


class AsksOnce:
    """Follows one answer of moves, and stops."""

    def __init__(self, settings):
        self.wishes_to_ask = 1

    def reset(self, rig, category, budget, seed):
        self.asked, self.moves = 0, []

    def act(self, observation):
        if not self.moves and self.asked < self.wishes_to_ask:
            self.asked += 1
            return Question("", Belief.empty())
        action = self.moves.pop(0) if self.moves else Action.STOP
        return Move(action, Option.LANGUAGE, Belief.empty())

    def instruct(self, text):
        self.moves = [Action.LEFT]

    def demonstrate(self, actions):
        self.moves = list(actions)


class AsksTooOften(AsksOnce):
    def __init__(self, settings):
        self.wishes_to_ask = 4


class OneEpisode(Houses):
    """Every index is the episode that `data` names."""

    def __init__(self, options):
        self._index = int(options.data[-1])

    def episode(self, split, seed, index, sounds, stream):
        return super().episode(split, seed, self._index, sounds, stream)
