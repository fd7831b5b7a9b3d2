"""The hyper-parameters that only the `paper` preset's stages have."""

from typing import Annotated

from pydantic import Field

from avlen_core.config import Config, Count, NonNegative
from avlen_core.train.engine.config import RateConfig
from avlen_core.train.engine.teacher_forcing import ASKING_CHANCE


class EncoderLossConfig(Config):
    sight_weight: NonNegative = 20.0
    """Of the loss on which objects are in view. Each is rarely there, so its mean is small."""
    floor_weight: NonNegative = 0.0
    """Of a loss on which nodes in view the robot can reach with no detour."""
    segmentation_weight: NonNegative = 0.0
    """Of a loss on each pixel's label, with which the image encoders learn objects sooner."""


class AskingConfig(Config):
    asking_chance: Annotated[NonNegative, Field(le=1)] = ASKING_CHANCE
    """That a search asks at a step of πg's. It also asks in place of stopping."""


class AskerImitationConfig(RateConfig):
    batch: Count = 64
    """Examples in an update. There is one update for each step of the environments."""
    replay: Count = 30_000
    """How many of the latest examples a batch is drawn from."""
    reach: Count = 6
    """The teacher asks when the goal is at most this many moves away."""
