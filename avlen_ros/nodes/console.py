"""The operator's console: a web page from which a person watches, answers and commands."""

from __future__ import annotations

import itertools
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from action_msgs.srv import CancelGoal
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.client import Client
from rclpy.node import Node
from std_srvs.srv import Trigger

from avlen_core.categories import SOUNDING_OBJECTS
from avlen_core.choices import MAX_INSTRUCTION_CHARACTERS
from avlen_core.errors import UserError
from avlen_core.terminal import printable
from avlen_core.types import QUERY_BUDGET, Action
from avlen_ros import topics
from avlen_ros.action import FindSound, Query
from avlen_ros.calls import Call
from avlen_ros.console import parts
from avlen_ros.console.address import DEFAULT_ADDRESS, console_address, token_for
from avlen_ros.console.feeds import Feeds
from avlen_ros.console.server import ConsoleServer, Tab
from avlen_ros.msg import Move, Senses
from avlen_ros.running import LATCHED, Loop, declare, every, run
from avlen_ros.srv import GetOutcome, Instruct

_OBEY_EVERY = 0.02
_STATUS_EVERY = 0.5
_MOVES = {action.word: int(action) for action in Action}


@dataclass
class _Question:
    number: int
    text: str
    deadline: float
    answer: str | None = None
    taken: bool = False
    """Someone has answered, perhaps with moves that reach the agent another way."""


class Console(Node):
    def __init__(self, loop: Loop) -> None:
        super().__init__("console")
        host, port = console_address(declare(self, "address", DEFAULT_ADDRESS, "HOST:PORT"))
        budget = declare(self, "budget", QUERY_BUDGET, "Queries that the page offers", (0, 255))
        self._loop, self._page = loop, ConsoleServer(host, port, token_for(host, os.environ))
        self._feeds = Feeds(self, self._page)
        self._numbers = itertools.count(1)
        self._question: _Question | None = None
        self._begun: tuple[Tab, Call] | None = None
        self._agent = ActionClient(self, FindSound, topics.FIND_SOUND)
        self._cancel = self.create_client(CancelGoal, f"{topics.FIND_SOUND}/_action/cancel_goal")
        self._instruct = self.create_client(Instruct, topics.INSTRUCT)
        self._preview = self.create_client(Instruct, topics.PREVIEW)
        self._stop = self.create_client(Trigger, topics.STOP)
        self._resume = self.create_client(Trigger, topics.RESUME)
        self._outcomes = self.create_client(GetOutcome, topics.OUTCOME)
        self._server = ActionServer(
            self, Query, topics.QUERY, self._ask, cancel_callback=lambda _: CancelResponse.ACCEPT
        )
        self._page.show(limits={"characters": MAX_INSTRUCTION_CHARACTERS, "budget": budget})
        self._offer_targets(Senses())
        self.create_subscription(Senses, topics.SENSES, self._offer_targets, LATCHED)
        every(self, _OBEY_EVERY, self._obey)
        every(self, _STATUS_EVERY, self._show_status)
        every(self, _STATUS_EVERY, self._show_refusal)
        print(f"The operator's console: {self._page.url}", flush=True)

    async def _ask(self, handle: ServerGoalHandle) -> Query.Result:
        deadline = time.monotonic() + handle.request.seconds_to_answer
        asked = self._question = _Question(next(self._numbers), handle.request.question, deadline)
        self._show_status()

        def withdrawn() -> bool:
            gone = self._loop.stopping or time.monotonic() > deadline
            return gone or handle.is_cancel_requested or self._question is not asked

        await self._loop.until(lambda: asked.answer is not None or withdrawn())
        asked.taken = True
        self._show_status()
        if asked.answer is None:
            (handle.canceled if handle.is_cancel_requested else handle.abort)()
        else:
            handle.succeed()
        return Query.Result(instruction=asked.answer or "")

    def _offer_targets(self, senses: Senses) -> None:
        self._page.show(targets=[*SOUNDING_OBJECTS, *senses.sounds])

    def _show_refusal(self) -> None:
        """Only the agent knows which names its senses take."""
        if self._begun and self._begun[1].done:
            (tab, call), self._begun = self._begun, None
            if call.result and call.result.code == FindSound.Result.INVALID_GOAL:
                self._page.show(tab, notice=call.result.message)

    def _show_status(self) -> None:
        asked, question = self._question, None
        if asked and not asked.taken:
            seconds = min(max(asked.deadline - time.monotonic(), 0), 1e6)
            question = {"number": asked.number, "text": asked.text, "seconds": seconds}
        links = {"agent": self._agent.server_is_ready(), "base": self._stop.service_is_ready()}
        self._page.show(question=question, links=links)
        if self._feeds.state.code != FindSound.Result.ARRIVED:
            self._page.show(found=None)
        elif self._outcomes.service_is_ready():
            self._call(
                self._outcomes, GetOutcome.Request(), lambda x: self._page.show(found=x.success)
            )

    def _obey(self) -> None:
        verbs: dict[str, Callable[[Tab, dict[str, Any]], None]] = {
            "greet": lambda *_: self._show_status(),
            "start": self._start,
            "cancel": lambda *_: self._call(self._cancel, CancelGoal.Request()),
            "stop": self._halt,
            "resume": lambda tab, _: self._switch(tab, self._resume),
            "preview": self._foresee,
            "send": self._send,
        }
        while self._page.commands:
            tab, fields = self._page.commands.popleft()
            try:
                verbs[fields["do"]](tab, fields)
            except UserError as error:
                self._page.show(tab, notice=str(error))
            except (KeyError, TypeError, ValueError, OverflowError):
                self._page.show(tab, notice="The console could not read that command.")

    def _start(self, tab: Tab, fields: dict[str, Any]) -> None:
        if not self._agent.server_is_ready():
            raise UserError("The agent is not ready yet.")
        if (budget := int(fields["budget"])) not in range(256):
            raise UserError("There can be 0 to 255 questions.")
        goal = FindSound.Goal(category=printable(str(fields["category"])), budget=budget)
        self._begun = tab, Call(self._agent, goal)
        self._page.show(tab, notice="")

    def _halt(self, tab: Tab, _: dict[str, Any]) -> None:
        if self._stop.service_is_ready():
            self._switch(tab, self._stop)
        # With no goal named, it cancels them all: also one that a guard or another program began.
        self._call(self._cancel, CancelGoal.Request())

    def _switch(self, tab: Tab, service: Client) -> None:
        self._call(service, Trigger.Request(), lambda x: self._page.show(tab, notice=x.message))

    def _foresee(self, tab: Tab, fields: dict[str, Any]) -> None:
        def show(response: Instruct.Response) -> None:
            self._page.show(tab, outlook=parts.outlook(response) | {"to": fields})

        self._call(self._preview, _request(fields), show)

    def _send(self, tab: Tab, fields: dict[str, Any]) -> None:
        """An answer names its question, so a late one is never taken for something else."""
        request, asked = _request(fields), self._question

        def confirm(response: Instruct.Response) -> None:
            self._page.show(tab, sent=response.success, notice=response.message)

        if fields.get("question") is not None:
            if not asked or asked.taken or asked.number != fields["question"]:
                raise UserError("Too late: that question was answered, or has run out.")
            asked.taken = True
            if not request.moves:
                asked.answer = request.instruction
                return confirm(Instruct.Response(success=True))
        self._call(self._instruct, request, confirm)

    def _call(self, service: Client, request: Any, then: Callable[[Any], object] = id) -> None:
        if not service.service_is_ready():
            raise UserError(f"Nothing serves {service.srv_name}: is that node running?")
        service.call_async(request).add_done_callback(lambda future: then(future.result()))


def _request(fields: dict[str, Any]) -> Instruct.Request:
    if len(text := printable(str(fields["text"])).strip()) > MAX_INSTRUCTION_CHARACTERS:
        raise UserError(f"That is over {MAX_INSTRUCTION_CHARACTERS} characters.")
    moves = [Move(action=_MOVES[word]) for word in fields.get("moves", ())]
    return Instruct.Request(instruction=text, moves=moves)


def main() -> None:
    run(Console)
