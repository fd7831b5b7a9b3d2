"""What the agent shows of a search: its state for programs, and pictures and markers for RViz."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from avlen_core.agent import Agent
from avlen_core.pictures import spectrogram_picture
from avlen_core.terminal import printable
from avlen_core.types import Observation
from avlen_ros import conversions, topics
from avlen_ros.msg import Belief, SearchState, Utterance
from avlen_ros.running import LATCHED, every
from avlen_ros.search.markers import markers_of

_SHOW_EVERY = 0.1
_UTTERANCES = 50


class StatePublisher:
    """A timer publishes what has changed, and only to listeners, so that no step waits for it."""

    def __init__(self) -> None:
        self._state = SearchState(bearing=math.nan)
        self._seen: tuple[Agent, Observation] | None = None
        self._makers: dict[Any, Callable[[], Any]] = {}
        self._stale: set[Any] = set()

    def publish_from(self, node: Node) -> None:
        makers: list[tuple[type, str, Callable[[], Any]]] = [
            (SearchState, topics.SEARCH_STATE, lambda: self._state),
            (MarkerArray, topics.MARKERS, lambda: self._seen and markers_of(self._state)),
            (OccupancyGrid, topics.MAP, self._map),
            (Image, topics.SPECTROGRAM, self._spectrogram),
        ]
        self._makers = {node.create_publisher(a, b, LATCHED): make for a, b, make in makers}
        self._change()
        every(node, _SHOW_EVERY, self._show)

    def begin(self) -> None:
        self._state, self._seen = SearchState(searching=True, bearing=math.nan), None
        self._change()

    def see(self, agent: Agent, observation: Observation, belief: Belief) -> None:
        state, bearing = self._change(), agent.bearing
        if self._seen is None:
            state.since = belief.header.stamp
        self._seen = agent, observation
        state.header, state.belief, state.step = belief.header, belief, len(state.path)
        state.bearing = math.nan if bearing is None else bearing
        state.queries_left = agent.queries_left
        state.path.append(conversions.pose_message(observation.odometry))

    def choose(self, option: int) -> None:
        self._change().options.append(option)
        self._state.option = option

    def say(self, text: str, by_robot: bool) -> None:
        said = Utterance(by_robot=by_robot, text=printable(text))
        self._change().dialogue = [*self._state.dialogue, said][-_UTTERANCES:]

    def end(self, code: int, message: str) -> None:
        state = self._change()
        state.searching, state.code, state.message = False, code, message

    def _change(self) -> SearchState:
        self._stale = set(self._makers)
        return self._state

    def _show(self) -> None:
        for publisher in [x for x in self._stale if x.get_subscription_count()]:
            self._stale.remove(publisher)
            if message := self._makers[publisher]():
                publisher.publish(message)

    def _map(self) -> OccupancyGrid | None:
        plan = self._seen and self._seen[0].floor_plan
        return conversions.grid_message(*plan, self._state.header) if plan else None

    def _spectrogram(self) -> Image | None:
        if self._seen is None:
            return None
        header = self._state.header
        return conversions.image_message(spectrogram_picture(self._seen[1].audio), header)
