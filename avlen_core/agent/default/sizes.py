"""The `default` preset's `sizes`, under the names of the networks' files."""

from typing import Annotated

from pydantic import Field, StrictBool

from avlen_core.agent.sizes import Sizes, Width, Widths
from avlen_core.config import Config, Whole


class LocaliserSizes(Config):
    channels: Width = 128
    """Of the convolutions over time, which choose the cells of the spectrogram to trust."""
    width: Width = 384
    """Of the layers from the interaural cues to the location."""


class ClassifierSizes(Config):
    widths: Widths = [16, 32, 48, 64, 96]
    """Channels of its five convolutions."""


class NavigatorSizes(Config):
    channels: Width = 32
    """Of the goal estimator's convolutions."""
    width: Width = 192
    """Of πg's hidden layers."""
    reliability: StrictBool = False
    """Whether it weighs each plane by how far its senses agree, and reads unnamed furniture."""


class FollowerSizes(Config):
    text_width: Width = 384
    """Of the text encoder's features. Training sets it to fit the encoder."""
    width: Width = 192
    """Of πl's recurrent state and hidden layers. A multiple of 4."""
    layers: Annotated[Whole, Field(ge=0, le=64)] = 0
    """Of self-attention, which relates words that lie far apart, as in a correction."""
    sides: StrictBool = False
    """Whether it can point at "the door on your left"."""


class AskerSizes(Config):
    width: Width = 64
    """Of πq's hidden layers."""


class DefaultSizes(Sizes):
    listener: LocaliserSizes
    recogniser: ClassifierSizes
    navigator: NavigatorSizes
    follower: FollowerSizes
    asker: AskerSizes
