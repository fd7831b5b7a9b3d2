"""Words that reach a search, asked for or not, and the log of what came of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from avlen_core.agent import Agent, Move, Question
from avlen_core.agent.language.dialogue_log import MOST_MOVES, DialogueLog
from avlen_core.agent.language.text_encoders import check_instruction
from avlen_core.errors import UserError
from avlen_core.types import Action, Pose
from avlen_ros import conversions, msg
from avlen_ros.srv import Instruct


class OperatorInstruction(NamedTuple):
    text: str
    moves: Sequence[Action] = ()
    """What the words mean, if a person has shown it."""

    @classmethod
    def of(cls, request: Instruct.Request) -> OperatorInstruction:
        check_instruction(request.instruction)
        numbers = [move.action for move in request.moves]
        if len(numbers) > MOST_MOVES or max(numbers, default=0) >= len(Action):
            raise UserError(f"there may be at most {MOST_MOVES} moves, each from 0 to 3")
        if Action.STOP in numbers[:-1]:
            raise UserError("no move can come after stop")
        if not (numbers or request.instruction.strip()):
            raise UserError("the instruction is empty")
        return cls(request.instruction.strip(), [Action(number) for number in numbers])

    @property
    def wording(self) -> str:
        shown = ", ".join(move.word for move in self.moves)
        return f"{self.text} ({shown})".strip() if shown else self.text


class Instructor:
    """Hands instructions to the agent, and logs them. A log that fails stops no search."""

    def __init__(
        self, agent: Agent, dialogue_log: DialogueLog | None, warn: Callable[[str], object]
    ) -> None:
        self._agent, self._dialogue_log, self._warn = agent, dialogue_log, warn

    def foresee(self, instruction: OperatorInstruction, horizon: int) -> Instruct.Response:
        outlook = self._agent.foresee(
            instruction.moves or instruction.text, len(instruction.moves) or horizon
        )
        return Instruct.Response(
            success=not outlook.refusal,
            message=outlook.refusal,
            moves=[msg.Move(action=int(action)) for action in outlook.actions],
            path=[conversions.pose_message(pose) for pose in outlook.path],
        )

    def give(self, question: str, instruction: OperatorInstruction, horizon: int) -> None:
        if instruction.moves:
            self._agent.demonstrate(instruction.moves, len(instruction.moves) + 1)
        else:
            self._agent.instruct(instruction.text, horizon)
        self._log(lambda book: book.begin(question, instruction.text))

    def note(self, choice: Move | Question, odometry: Pose) -> None:
        self._log(lambda book: book.note(self._agent, choice, odometry))

    def close(self) -> None:
        self._log(DialogueLog.close)

    def _log(self, write: Callable[[DialogueLog], None]) -> None:
        try:
            if self._dialogue_log:
                write(self._dialogue_log)
        except OSError as error:
            self._warn(f"The dialogue was not logged: {error}")
