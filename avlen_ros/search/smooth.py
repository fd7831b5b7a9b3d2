"""A search at the pace `smooth`: it looks, listens and decides while the wheels turn."""

from __future__ import annotations

import time

import numpy as np

from avlen_core.agent import Move, Question
from avlen_core.agent.pilot import Pilot
from avlen_core.robot.streams import AUDIO, COLOUR, DEPTH, ODOMETRY
from avlen_core.types import Array, Pose
from avlen_ros.action import Drive
from avlen_ros.search.mission import Mission
from avlen_ros.search.waiting import Ended, Result
from avlen_ros.search.wheels import Wheels

_CYCLE_SECONDS = 0.19
_STALE_SECONDS = 2.0
"""A robot that has lost a sense halts, and waits `sensor_timeout` for it."""
_SAME_MOMENT, _SECONDS_FOR_A_PAIR = 0.06, 0.3
_MOMENTS_OF_A_SECOND = np.linspace(-0.95, -0.05, 10)


class SmoothMission(Mission):
    async def _search(self) -> None:
        self._seen = seen = self._begin(await self._observe(at_once=False))
        parameter = self._ports.parameter
        self._pilot = pilot = Pilot(self._agent, parameter("motor_db"), parameter("planner"))
        self._wheels = wheels = Wheels(self._ports, self._waiter)
        self._heard_at, self._directions = self._stamp(AUDIO), 0
        self._jumps = self._ports.transforms.jumps
        pilot.see(seen.frame, seen.odometry)
        pilot.hear(seen.audio, [seen.odometry])
        try:
            while len(self.decisions) < self._request.step_limit:
                await self._halt_if_need_be()
                await self._sense()
                if not await self._take_step():
                    await wheels.follow(pilot.waypoint, pilot.people)
                    await self._next_cycle()
        finally:
            await wheels.halt()

    async def _next_cycle(self) -> None:
        began = self._stamp(ODOMETRY)

        def due() -> bool:
            return abs(self._stamp(ODOMETRY) - began) > _CYCLE_SECONDS or self._was_told

        await self._waiter.until(lambda: due() or self._wheels.done, _STALE_SECONDS)

    @property
    def _was_told(self) -> bool:
        return self.dialogue.paused or self.dialogue.directions != self._directions

    async def _halt_if_need_be(self) -> None:
        """A person's words are about where the robot is, and not where its steps have got to."""
        sensors = self._ports.sensors
        if code := self._wheels.arrival():
            self._pilot.note_arrival(blocked=code == Drive.Result.BLOCKED)
        if self._ports.transforms.jumps != self._jumps:
            raise Ended(Result.STEP_FAILED, "the odometry jumped", Drive.Result.ODOMETRY_JUMP)
        stale = sensors.streams.lacking(arrived_after=time.monotonic() - _STALE_SECONDS)
        if stale or self._was_told or sensors.flaws():
            await self._wheels.halt()
            await self.dialogue.hold(self._feedback.belief)
            if stale:
                sensors.forget()
            await self._observe(at_once=True)
            self._pilot.note_halt()
            self._directions = self.dialogue.directions

    async def _sense(self) -> None:
        """Each picture and each second goes by the pose at its own stamp."""
        ports, pilot = self._ports, self._pilot
        streams = ports.sensors.streams
        if looks := pilot.wants_picture(streams.pose()):
            await self._waiter.until(self._has_pair, _SECONDS_FOR_A_PAIR)
        self._locate(streams.pose())
        if looks:
            self._seen = self._seen._replace(frame=ports.sensors.observation().frame)
            pilot.see(self._seen.frame, self._poses_at(DEPTH, np.zeros(1))[0])
        if abs(self._stamp(AUDIO) - self._heard_at) > 0.95:
            audio = ports.audio_monitor.gated(ports.sensors.observation().audio)
            self._seen, self._heard_at = self._seen._replace(audio=audio), self._stamp(AUDIO)
            pilot.hear(audio, self._poses_at(AUDIO, _MOMENTS_OF_A_SECOND))

    async def _take_step(self) -> bool:
        """Whether one was due."""
        observation = self._seen._replace(odometry=self._robot)

        def choose() -> Move | Question | None:
            self._directions = self.dialogue.directions
            if self.dialogue.waits_after_route:
                self._pilot.finish_next_move()
            return self._pilot.decide(observation.odometry)

        if self._was_told:
            return True
        step = await self._decide(choose, observation)
        if step:
            self._announce(*step, observation)
            self._ports.moves.publish(step[0].move)
            self._record(step[0])
        return step is not None

    def _has_pair(self) -> bool:
        """Whether the latest colour and depth are of one moment."""
        streams = self._ports.sensors.streams
        return COLOUR not in streams or abs(self._stamp(COLOUR) - self._stamp(DEPTH)) < _SAME_MOMENT

    def _stamp(self, role: str) -> float:
        return self._ports.sensors.streams[role].stamp / 1e9

    def _poses_at(self, role: str, offsets: Array) -> list[Pose]:
        """Stamps that the odometry's do not cover are taken to be of now."""
        pose_at = self._ports.transforms.pose_at
        seconds = self._stamp(role if pose_at(self._stamp(role)) else ODOMETRY)
        return list(filter(None, map(pose_at, seconds + offsets))) or [self._robot]
