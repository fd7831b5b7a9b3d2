"""The `sizes` of a checkpoint or a recipe that both presets have.

The upper limits refuse networks that would take all of the memory to build. A default is what a
checkpoint means by leaving that key out, so it never changes.
"""

from typing import Annotated

from pydantic import Field

from avlen_core.config import Config, Count

Width = Annotated[Count, Field(le=8192)]
Widths = Annotated[list[Width], Field(min_length=1, max_length=8)]


class SegmenterSizes(Config):
    widths: Widths = [48, 96, 160]
    """Channels of the U-Net's three levels, the finest first."""


class SpeakerSizes(Config):
    width: Width = 160
    """Of its LSTMs and its attention. A multiple of 4."""


class Sizes(Config):
    segmenter: SegmenterSizes
    speaker: SpeakerSizes
