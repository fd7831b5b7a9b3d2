"""The two ways to couple an agent to a simulator without ROS: by steps, and smoothly."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from avlen_core.agent import Agent, Move, Question
from avlen_core.agent.pilot import Pilot
from avlen_core.agent.policy import Policy
from avlen_core.errors import UserError
from avlen_core.evaluation.continuous import ContinuousEnvironment, Played
from avlen_core.robot.controller import Stalled, Velocity, WaypointFollower
from avlen_core.robot.waypoints import SentWaypoint, Waypoint
from avlen_core.sim.driving.robot import TICK, TICKS_A_PICTURE
from avlen_core.types import Action, Array, Observation, Pose

_TICKS_A_SECOND = round(1 / TICK)


class Steps:
    """The robot stands while the agent senses and decides. `tamper` changes what it hears."""

    def __init__(self, world: Played, agent: Policy, tamper: Callable[[Array], Array]) -> None:
        self._world, self._agent, self._tamper = world, agent, tamper

    @property
    def observation(self) -> Observation:
        observation = self._world.observation
        return observation._replace(audio=self._tamper(observation.audio))

    def next_decision(self) -> Move | Question:
        world, agent = self._world, self._agent
        if isinstance(world, ContinuousEnvironment) and world.localisation:
            assert isinstance(agent, Agent)
            agent.localise(world.localisation)
        decision = agent.act(self.observation)
        if decision is None:
            raise UserError("the agent gave None in place of a Move")
        return decision

    def step(self, action: Action) -> None:
        self._world.step(action)


class SmoothDrive:
    """The robot follows the agent's waypoints, as it does in the ROS graph."""

    def __init__(
        self, robot: ContinuousEnvironment, agent: Agent, tamper: Callable[[Array], Array]
    ) -> None:
        self._robot, self._agent, self._tamper = robot, agent, tamper
        self._pilot = Pilot(agent, robot.config.motor_db, robot.config.planner)
        self._follower: WaypointFollower | None = None
        self._sent, self._ticks = SentWaypoint(Pose(), Pose(), 0.0), 0
        self._poses: deque[Pose] = deque(maxlen=_TICKS_A_SECOND)
        frame, audio, odometry = robot.observation
        self._localise()
        self._pilot.see(frame, odometry)
        self._pilot.hear(tamper(audio), [odometry])

    def next_decision(self) -> Move | Question | None:
        """Drive until there is one. None if the motion node would have given up."""
        robot, pilot = self._robot, self._pilot
        while not robot.aborted:
            if pilot.wants_picture(robot.odometry):
                pilot.see(robot.frame(), robot.odometry)
            self._localise()
            if decision := pilot.decide(robot.odometry):
                return decision
            for _ in range(TICKS_A_PICTURE):
                self._tick()
        return None

    def step(self, action: Action) -> None:
        self._robot.note_move(action)

    def _localise(self) -> None:
        if self._robot.localisation:
            self._agent.localise(self._robot.localisation)

    def _tick(self) -> None:
        robot = self._robot
        robot.advance(self._command())
        self._poses.append(robot.odometry)
        self._ticks += 1
        if self._ticks % _TICKS_A_SECOND == 0:
            self._pilot.hear(self._tamper(robot.gated_audio()), self._poses)

    def _command(self) -> Velocity:
        robot, pose = self._robot, self._pilot.waypoint
        if pose is None:
            self._follower = None
            return Velocity()
        if not self._follower or self._follower.target != pose:
            waypoint = Waypoint(pose, self._pilot.people)
            self._sent = SentWaypoint(pose, robot.odometry, robot.seconds)
            if self._follower:
                self._follower.retarget(waypoint, robot.seconds)
            else:
                self._follower = robot.controller.follow(waypoint, robot.odometry, robot.seconds)
        elif self._sent.needs_renewal(robot.odometry, robot.seconds):
            # Only the time limit starts again. The follower keeps its plan.
            self._sent = SentWaypoint(pose, robot.odometry, robot.seconds)
        try:
            command = self._follower.velocity(robot.odometry, robot.seconds)
        except Stalled:
            command, robot.aborted = Velocity(), True
        robot.aborted |= robot.seconds - self._sent.seconds > robot.config.move_timeout
        if command is None:
            self._pilot.note_arrival(self._follower.blocked)
            self._follower = None
        return command or Velocity()
