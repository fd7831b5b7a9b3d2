"""What πl does with an instruction, from the middle of a large empty room."""

import numpy as np

from avlen_core.agent import Agent, Move, Option
from avlen_core.sim.graph import State
from avlen_core.sim.house import empty_room
from avlen_core.types import SAMPLE_RATE, Action, Camera, Observation

HORIZON = 24
_ROOM_SIDE = 2 * HORIZON + 1


def rehearse(agent: Agent, text: str) -> list[Action]:
    """At most HORIZON moves. There are none if the text is not understood."""
    room, silence = empty_room(_ROOM_SIDE), np.zeros((2, SAMPLE_RATE), "f4")
    state = State(len(room.graph.points) // 2, 0)
    agent.reset(budget=0)
    agent.instruct(text, HORIZON)
    actions: list[Action] = []
    while Action.STOP not in actions:
        pose = room.graph.pose(state)
        move = agent.act(Observation(room.sight.render(pose, Camera()), silence, pose))
        if not isinstance(move, Move) or move.option != Option.LANGUAGE:
            break
        actions.append(move.action)
        state = room.graph.after(state, move.action)
    return actions
