"""Carrying out the agent's moves with a round robot on two wheels, closed on odometry."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from avlen_core.local_paths import MARGIN, Leeway, Plan
from avlen_core.robot.config import MotionConfig
from avlen_core.robot.local_map import LocalMap
from avlen_core.robot.planner import plan_forward
from avlen_core.robot.waypoints import Waypoint, share_of_speed
from avlen_core.types import Action, Camera, Pose
from avlen_core.wall_direction import squared

LISTENING_SECONDS = 1.25
"""From the end of a move to an observation: the base settles, and then hears a whole second."""
_QUARTER = math.pi / 2
_ARRIVED = 0.04
_FACING = math.radians(1.5)
_DRIVES_WITHIN = math.radians(25)
_CURVES_WITHIN, _ROOM_FOR_A_CURVE = math.radians(100), 0.5
_REACHED, _SAME_TARGET = 0.75, 0.3
_PATIENCE_SECONDS = 0.8
_FRUITLESS_SECONDS, _FRUITLESS_METRES = 2.5, 1.3
_LONGEST_DETOUR = 1.5
"""Metres. The agent, which has the larger map, is to decide on a longer one."""
_LONGEST_HALT = 4.0
_LONGEST_TICK = 0.2
_SLOWEST = (0.03, 0.1)
_STIRRED = (0.003, 0.005)


class Stalled(Exception):
    """The wheels are told to turn, and the odometry stands still."""


class Velocity(NamedTuple):
    forward: float = 0.0
    """m/s"""
    turn: float = 0.0
    """rad/s, to the left."""


class Leg(NamedTuple):
    """What to do next: turn by `turn` radians, then drive `metres` straight on."""

    turn: float
    metres: float = 0.0
    beyond: float = 0.0
    """Metres that the move has left after this leg."""


class Controller:
    """Keep `local_map` fed, and call `begin` for each move. Times are the odometry's seconds."""

    def __init__(self, settings: MotionConfig) -> None:
        self.settings = settings
        self.local_map = LocalMap(settings.robot_radius, settings.robot_height)
        self._walls: float | None = None
        self._follower: WaypointFollower | None = None

    def begin(self, action: Action, pose: Pose, now: float) -> Manoeuvre:
        """Every move ends square to the room, as the agent's places are laid out along it."""
        found = self.local_map.wall_direction()
        self._walls = next(x for x in (found, self._walls, pose.yaw) if x is not None)
        heading = squared(pose.yaw, self._walls)
        heading += _QUARTER * {Action.LEFT: 1, Action.RIGHT: -1}.get(action, 0)
        return Manoeuvre(self, pose, heading, action == Action.FORWARD, now)

    def follow(self, waypoint: Waypoint, pose: Pose, now: float) -> WaypointFollower:
        last, self._follower = self._follower, WaypointFollower(self, waypoint, pose, now)
        if last:
            self._follower.resume(last, now)
        return self._follower

    def forget(self) -> None:
        """For when the odometry has jumped."""
        self.local_map.forget()
        self._walls = self._follower = None

    def warm_up(self) -> None:
        """Compile the kernels, which must not happen while the wheels turn."""
        # A wall whose foot is in view. A picture without floor would count as blind.
        self.local_map.add_depth(np.full((64, 64), 1.3), Camera(), Pose())
        self.begin(Action.FORWARD, Pose(), 0.0).velocity(Pose(), 0.0)
        self.follow(Waypoint(Pose(x=1.0)), Pose(), 0.0).velocity(Pose(), 0.0)
        self.forget()


class Manoeuvre:
    """One move. A move forward that finds its way closed ends where it has got to."""

    _PICTURES_A_PLAN = 1

    def __init__(
        self, controller: Controller, pose: Pose, heading: float, drives: bool, now: float
    ) -> None:
        self._settings, self._local_map = controller.settings, controller.local_map
        self._start, self._driving = pose._replace(yaw=heading), drives
        self.target = self._start.then(Pose(x=1.0 * drives))
        """Where it means to end, in the odometry frame."""
        self._plan: Plan | None = None
        self._planned_at = -math.inf
        self._velocity, self._now = Velocity(), now
        self._hopeful_at = self._stirred_at = self._advanced_at = now
        self._stirred_from = self._advanced_to = pose

    def give_up_driving(self) -> None:
        self._driving = False

    def leg(self, pose: Pose, now: float) -> Leg:
        """A leg of no length while it is not `driving` is the last."""
        if self._driving and (leg := self._leg_of_the_way(pose, now)):
            return leg
        self._driving = False
        return Leg(math.remainder(self.target.yaw - pose.yaw, math.tau))

    @property
    def driving(self) -> bool:
        return self._driving

    def room_ahead(self, pose: Pose) -> float:
        return self._local_map.free_ahead(pose, MARGIN / 2)

    def velocity(self, pose: Pose, now: float) -> Velocity | None:
        """The command until the next odometry, or None when the move is done."""
        limits, last = self._settings, self._velocity
        tick, self._now = min(max(now - self._now, 0.0), _LONGEST_TICK), now
        # While it waits for the way to clear, its turn towards that way dwindles to nothing.
        self.watch(pose, now, last.forward > _SLOWEST[0] / 2 or abs(last.turn) > _SLOWEST[1] / 2)
        leg, forward, turn, room = self.leg(pose, now), 0.0, 0.0, self.room_ahead(pose)
        if abs(leg.turn) > _FACING or self._driving:
            rate = min(_braking(abs(leg.turn), limits.max_turn_acceleration), 3 * abs(leg.turn))
            rate = rate if self._driving else max(rate, _SLOWEST[1])
            turn = math.copysign(min(rate, limits.max_turn_rate), leg.turn)
        if leg.metres and room > 0 and (share := self._share_of_speed(pose, leg, room)):
            speed = _braking(min(leg.metres + leg.beyond, room), limits.max_acceleration)
            forward = max(min(speed, share * limits.max_speed), _SLOWEST[0])
        # An obstacle does not wait for the acceleration limit.
        forward = (
            _towards(last.forward, forward, limits.max_acceleration * tick) if room > 0 else 0.0
        )
        turn = _towards(last.turn, turn, limits.max_turn_acceleration * tick)
        self._velocity = Velocity(forward, turn)
        done = not self._driving and abs(leg.turn) <= _FACING and not any(self._velocity)
        return None if done else self._velocity

    def watch(self, pose: Pose, now: float, commanded: bool) -> None:
        """Raise `Stalled` if the robot is `commanded` to move, and has not for too long."""
        x, y, yaw = pose.relative_to(self._stirred_from)
        if not commanded or math.hypot(x, y) > _STIRRED[0] or abs(yaw) > _STIRRED[1]:
            self._stirred_from, self._stirred_at = pose, now
        elif now - self._stirred_at >= self._settings.stall_timeout:
            raise Stalled(
                f"the odometry has stood still for {self._settings.stall_timeout:g} s of driving: "
                "it is frozen, or the base is stuck or switched off"
            )

    def _share_of_speed(self, pose: Pose, leg: Leg, room: float) -> float:
        return float(abs(leg.turn) < _DRIVES_WITHIN)

    def _new_plan(self, pose: Pose) -> Plan | None:
        return plan_forward(self._local_map.points, self._start, pose, self._settings.robot_radius)

    def _leg_of_the_way(self, pose: Pose, now: float) -> Leg | None:
        """None at the way's end, or once it has been closed for a while."""
        if math.dist(pose[:2], self._advanced_to[:2]) > _ARRIVED:
            self._advanced_to, self._advanced_at = pose, now
        elif now - self._advanced_at > math.pi / self._settings.max_turn_rate + _FRUITLESS_SECONDS:
            # Whichever way it turns, something is in the way.
            return None
        plan, local_map = self._plan, self._local_map
        at_a_bend = plan and plan.beyond and math.dist(plan.aim, pose[:2]) < 2 * _ARRIVED
        if local_map.updates - self._planned_at >= self._PICTURES_A_PLAN or at_a_bend:
            plan = self._plan = self._new_plan(pose)
            self._planned_at = local_map.updates
        leg = Leg(0.0)
        if plan:
            forward, left = pose.to_local(*plan.aim)
            leg = Leg(math.atan2(left, forward), math.hypot(forward, left), plan.beyond)
            # The end wavers with each picture, and is not worth turning round for.
            if leg.metres + leg.beyond < (_ARRIVED if abs(leg.turn) < 0.6 else 4 * _ARRIVED):
                return None
            if abs(leg.turn) > 0.1 or self.room_ahead(pose) > 0:
                self._hopeful_at = now
        # Waiting lets a person pass, or a speck of noise clear.
        return leg if now - self._hopeful_at < _PATIENCE_SECONDS else None


class WaypointFollower(Manoeuvre):
    """It drives to a waypoint in curves, and takes a new one without stopping."""

    _PICTURES_A_PLAN = 3

    def __init__(self, controller: Controller, waypoint: Waypoint, pose: Pose, now: float) -> None:
        super().__init__(controller, pose, pose.yaw, True, now)
        self._pose, self._least_gap, self._neared_at = pose, math.inf, now
        self.target, self._people = waypoint
        self._leeway = Leeway(pose, self.target)

    def resume(self, last: WaypointFollower, now: float) -> None:
        """It keeps the trail. After a short halt on the way, it also keeps the time it has lost."""
        halted = now - last._now
        if last.driving and last.target == self.target and 0 <= halted < _LONGEST_HALT:
            self._leeway, self._least_gap = last._leeway, last._least_gap
            self._neared_at = last._neared_at + halted
        else:
            self._leeway = Leeway(self._pose, self.target, last._leeway)

    def retarget(self, waypoint: Waypoint, now: float) -> None:
        # Goals for one place, however often they come, must not keep it from giving up.
        if not self._driving or math.dist(waypoint.pose[:2], self.target[:2]) > _SAME_TARGET:
            self._hopeful_at = self._advanced_at = self._neared_at = now
            self._least_gap = math.inf
        if waypoint.pose != self.target:
            self._leeway = Leeway(self._pose, waypoint.pose, self._leeway)
        self.target, self._people = waypoint
        self._driving, self._plan, self._planned_at = True, None, -math.inf

    @property
    def blocked(self) -> bool:
        """Whether it is farther from the waypoint than a plan may end."""
        return math.dist(self._pose[:2], self.target[:2]) > _REACHED

    def watch(self, pose: Pose, now: float, commanded: bool) -> None:
        self._pose = pose
        super().watch(pose, now, commanded)

    def leg(self, pose: Pose, now: float) -> Leg:
        self._pose, limits = pose, self._settings
        patience = math.pi / limits.max_turn_rate + _FRUITLESS_METRES / limits.max_speed
        if (gap := math.dist(pose[:2], self.target[:2])) < self._least_gap - _ARRIVED:
            self._least_gap, self._neared_at = gap, now
        elif now - self._neared_at > patience:
            # It wavers between two ways, or is on a detour that the agent should know of.
            self.give_up_driving()
        return super().leg(pose, now)

    def _share_of_speed(self, pose: Pose, leg: Leg, room: float) -> float:
        # A curve swings wide of the plan, so it takes room, and a way that is long enough.
        room = min(room, self._local_map.free_of_overhangs(pose))
        curves = min(room, 2 * leg.metres) > _ROOM_FOR_A_CURVE
        widest = _CURVES_WITHIN if curves else _DRIVES_WITHIN
        ahead = min(max((widest - abs(leg.turn)) / (widest / 2), 0.0), 1.0)
        to_person = min((math.dist(x, pose[:2]) for x in self._people), default=math.inf)
        to_person -= self._settings.robot_radius
        return ahead * share_of_speed(self._local_map.nearest(pose), to_person)

    def _new_plan(self, pose: Pose) -> Plan | None:
        longest = math.dist(pose[:2], self.target[:2]) + _LONGEST_DETOUR
        radius, points, found = self._settings.robot_radius, self._local_map.points, None
        if len(overhangs := self._local_map.overhangs):
            found = self._leeway.path(np.r_[points, overhangs], pose, radius, longest)
        found = found or self._leeway.path(points, pose, radius, longest)
        return found[1] if found else None


def _braking(distance: float, deceleration: float) -> float:
    """The speed from which half of `deceleration` stops in `distance`. The rest is for delays."""
    return math.sqrt(deceleration * max(distance, 0.0))


def _towards(value: float, goal: float, most: float) -> float:
    return min(max(goal, value - most), value + most)
