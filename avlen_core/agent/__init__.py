"""The agent. It knows only what its sensors tell it, and never imports the simulator."""

from avlen_core.agent.agent import Agent, Move, Question
from avlen_core.agent.belief import Belief
from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.options import Option

__all__ = ["Agent", "Belief", "Checkpoint", "Move", "Option", "Question"]
