"""The `paper` preset's `sizes`. `recipes/paper.yaml` has the published values."""

from typing import Annotated

from pydantic import Field, StrictBool

from avlen_core.agent.sizes import Sizes, Width, Widths
from avlen_core.choices import HISTORIES
from avlen_core.config import Config, Count, NonNegative, Number, Whole, one_of

QUERIES = ("goal", "observation", "both")
Steps = Annotated[Count, Field(le=100_000)]


class InputSizes(Config):
    picture: Annotated[Count, Field(le=512)] = 64
    """Pixels a side."""
    gate_db: Number = -72.0
    """A second below this level is made exact silence, as SoundSpaces' is."""
    gain_db: Number = 50.0
    """At full scale 1, most sounds are too faint for log(1 + x) to compress them."""
    distractors: StrictBool = False
    """Whether the networks are told the target's category."""
    soundspaces: StrictBool = False
    """Whether the categories are the paper's 21, or those of generated houses."""


class ResNetSizes(Config):
    widths: Widths
    """Channels of each pair of residual blocks."""


class SlimResNetSizes(ResNetSizes):
    groups: Width
    """Of GroupNorm. It must divide each width."""
    stride: Annotated[Count, Field(le=7)] = 1
    """Of the 7×7 stem. The cost of the blocks falls with its square."""


class TransformerSizes(Config):
    width: Width
    """Of the scene memory transformers of πg, πq and πl."""
    heads: Width
    """Of their attention. It must divide the width."""


class NavigatorSizes(Config):
    memory: Steps
    """Earlier steps that πg and πq attend to."""
    temperature: NonNegative
    """Divides πg's logits before a move is drawn."""
    stop_penalty: NonNegative = 0.0
    """Taken from STOP's logit. Imitation makes STOP as likely as success is, which is too soon."""
    revisit_penalty: NonNegative = 0.0
    """Taken from a move's logit for each time that it was made from this place and heading."""
    core: Annotated[str, one_of(HISTORIES)] = "transformer"
    """What πg and πq read their memory with. A `gru` takes neither poses nor the goal."""
    query: Annotated[str, one_of(QUERIES)] = "goal"
    """The decoder's token: SAVi's `goal` descriptor, SMT's current `observation`, or `both`."""

    @property
    def has_descriptor(self) -> bool:
        return self.core == "transformer" and self.query != "observation"


class WaypointSizes(Config):
    radius: Annotated[Whole, Field(ge=0, le=15)] = 0
    """Metres from the robot to the edge of πg's map of waypoints. With 0, πg picks moves."""
    steps: Count = 1
    """The most that the planner takes towards one waypoint."""


class FollowerSizes(Config):
    text_width: Width
    """Of the text encoder's pooled features. Training sets it to fit the encoder."""
    memory: Steps
    """Earlier steps of an answer that πl attends to."""
    history: Annotated[str, one_of(HISTORIES)]
    """What T2 is: the paper's `transformer`, or the `gru` of its ablation."""
    shares_encoders: StrictBool = False
    """Whether it reads πg's rows, in place of training encoders of its own."""


class PaperSizes(Sizes):
    senses: InputSizes
    encoders: SlimResNetSizes
    locator: SlimResNetSizes
    classifier: ResNetSizes
    transformer: TransformerSizes
    navigator: NavigatorSizes
    follower: FollowerSizes
    waypoints: WaypointSizes = WaypointSizes()
    asks: StrictBool = True
    """False for a baseline, which has no πl and no πq."""
