"""The hyper-parameters that a recipe's stages are made of."""

from typing import Annotated

from pydantic import Field, StrictBool

from avlen_core.choices import SCHEDULES, SPLITS
from avlen_core.config import Config, Count, NonNegative, Number, Whole, one_of


class StageConfig(Config):
    budget: Annotated[Whole, Field(ge=0)] = 0
    """Examples or environment steps, summed over all workers. 0 leaves the stage out."""


class ValidationConfig(Config):
    """For the curves of the stages that train πg or πq."""

    episodes: Annotated[Whole, Field(ge=0)] | None = None
    """0 is no validation. By default there is one for each 2,500 steps of a stage, up to 40."""
    split: Annotated[str, one_of(SPLITS)] = "heard"
    """Which sounds play."""
    step_limit: Count = 150
    """An episode fails after this many steps. The benchmark allows 500."""
    points: Count = 20
    """The most that a curve gets, evenly spaced over the stage's budget."""
    time_share: NonNegative = 0.04
    """Any point but the last is skipped if validation would pass this share of the stage's time."""


class RateConfig(Config):
    learning_rate: NonNegative = 1e-3
    """At the peak of the schedule."""


class OptimizerConfig(Config):
    """AdamW's."""

    schedule: Annotated[str, one_of(SCHEDULES)] = "trapezoid"
    """Of the learning rate. `trapezoid` warms up over 2% of the budget, and decays over half."""
    weight_decay: NonNegative = 0.02
    """Decoupled from the gradient."""
    eps: NonNegative = 1e-8
    """Added to the denominator of each update."""
    grad_norm: NonNegative = 2.0
    """Gradients are clipped to this norm. 0 is no limit."""


class SupervisedConfig(RateConfig):
    batch: Count = 64
    """Examples in an update."""
    fresh: Count = 20
    """Examples that are made before each update."""
    replay: Count = 30_000
    """How many of the latest examples a batch is drawn from."""


class RolloutConfig(Config):
    environments: Count = 24
    """For each worker."""
    step_limit: Count = 160
    """Of a training episode."""


class ImitationConfig(RateConfig):
    batch: Count = 64
    """Examples in an update. There is one update for each step of the environments."""
    replay: Count = 60_000
    """How many of the latest examples a batch is drawn from."""
    teacher_until: NonNegative = 0.06
    """Share of the budget over which the teacher hands the walking to πg."""
    teacher_share: Annotated[NonNegative, Field(le=1)] = 0.0
    """Of the moves after that, which stay the teacher's, so that more episodes reach the goal."""


class PpoConfig(RateConfig):
    entropy: NonNegative = 0.05
    """Weight of the entropy bonus."""
    rollout_steps: Count = 64
    """Of each environment, between two rounds of updates."""
    epochs: Count = 2
    """Passes over a rollout."""
    minibatches: Count = 8
    """Updates in each pass."""
    clip: NonNegative = 0.2
    """How far the ratio of a choice's probabilities may leave 1."""
    clips_value: StrictBool = False
    """Whether a value's change is clipped too, by the same amount."""
    value_weight: NonNegative = 0.02
    """Of the critic's loss."""
    normalises_advantages: StrictBool = True
    """To a mean of 0 and a deviation of 1, over each rollout."""
    gamma: NonNegative = 0.99
    """The discount for each step."""
    gae_lambda: NonNegative = 0.9
    """Of generalised advantage estimation."""
    quorum: NonNegative = 0.6
    """Stragglers stop their rollout once this share of the workers has finished."""


class LocationConfig(Config):
    """For the `paper` preset's locator, which learns from πg's rollouts."""

    location_rate: NonNegative = 1e-3
    """Its learning rate."""
    location_passes: Count = 5
    """Updates on each rollout."""


class PenaltyConfig(Config):
    """The constants of the paper's Eq. 4, at its values."""

    r_neg: Number = -1.2
    """The reward for a query, which ζq approaches as they add up."""
    r_f: Number = -0.5
    """ζf is this, over the steps since the query before."""
    tau: Count = 11
    """From this many steps after a query on, ζf is 0."""
