"""The smooth pace: the policies take their steps on the map, ahead of the robot that follows.

Their last step is the robot's waypoint. They may run far ahead over floor that has been seen. They
wait for the robot where it would see something new, and before a question or a stop. The steps of
the `GlobalPlanner` are from the robot itself, along a path.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from avlen_core.agent.agent import Agent, Move, Question
from avlen_core.agent.default.answered_places import AnsweredPlaces
from avlen_core.agent.default.global_planner import GlobalPlanner, Leg
from avlen_core.agent.default.memory import Approach, MapMemory
from avlen_core.agent.default.seen_things import things_named
from avlen_core.agent.listening import Listening, pose_when_heard
from avlen_core.agent.mapping.ego_grid import FORWARD, LEFT, EgoGrid
from avlen_core.agent.mapping.heading_drift import HeadingDrift
from avlen_core.agent.mapping.sparse_grid import one_to_a_cell
from avlen_core.agent.options import Option
from avlen_core.choices import PLANNERS
from avlen_core.errors import UserError, unknown_name
from avlen_core.local_paths import Leeway, path_length
from avlen_core.types import MOVES, Action, Array, Frame, Pose
from avlen_core.wall_direction import WallDirection, squared

__all__ = ["Pilot"]

# Lengths are in metres.
_SHORT_LEAD, _LONG_LEAD, _SLACK = 0.8, 2.4, 0.2
_FACING = math.radians(30)
_VIEW_METRES, _GLIMPSED, _PLACES_WORTH_A_LOOK = 4, 0.35, 3
_BETWEEN_VIEWS = 0.5, math.radians(30)
_RADIUS = 0.19
"""For the map's cells. The motion node plans again, for the robot's own size."""
_CAREFUL_STEPS = 2
_ALL_BUT_FORWARD = Action.STOP, Action.LEFT, Action.RIGHT
_LEGS_OF_AN_APPROACH = 8
_PEOPLE_WITHIN = 5.0
_WALL_HEIGHTS, _WALL_RANGE = (0.2, 2.0), 4.5


class Pilot:
    """Drives one search of an `Agent` that has just been reset. Poses are the odometry's.

    Keep calling `see` and `hear` as the robot drives, and `decide` until it gives None. Then send
    the `waypoint` to the wheels, if it has changed. Tell `note_arrival` when they are done.
    `motor_db` and `planner` are as in a `RobotConfig`.
    """

    def __init__(self, agent: Agent, motor_db: float = -55.0, planner: str = "recovery") -> None:
        if planner not in PLANNERS:
            raise unknown_name("planner", planner, PLANNERS)
        if not isinstance(agent.search.memory, MapMemory):
            raise UserError("the smooth pace needs an agent that keeps a map: choose `steps`")
        self._agent, self._search, self._memory = agent, agent.search, agent.search.memory
        self._listening = Listening(motor_db)
        self._walls, self._wall_yaw = WallDirection(fading=0.8), 0.0
        self._drift = HeadingDrift()
        self._target: Pose | None = None
        """In the search's frame, like all that follows."""
        self._viewed_from: Pose | None = None
        self._lead, self._arrived = 0.0, True
        self._must_face = self._may_curve = False
        self._careful_until = 0
        self._planner, self._on_a_leg = GlobalPlanner(agent.search, planner == "explore"), False
        self._stop: Move | None = None
        self._source: Array | None = None
        """The rows of the thing that it is closing in on, after a STOP."""
        self._legs_left = 0
        self._answered = AnsweredPlaces()

    @property
    def waypoint(self) -> Pose | None:
        """None while the robot is to stand."""
        if self._arrived or self._listening.halts or not self._target:
            return None
        return self._origin.then(self._target)

    @property
    def people(self) -> tuple[tuple[float, float], ...]:
        """Those that it has seen near the waypoint."""
        points = [x.points[:, :2].mean(axis=0) for x in things_named(self._search, "person")]
        near = (x for x in points if math.dist(x, self._memory.pose[:2]) < _PEOPLE_WITHIN)
        return tuple(self._origin.to_world(*point.tolist()) for point in near)

    def warm_up(self, frame: Frame) -> None:
        """Compile the kernels, on a search that is thrown away."""
        self.see(frame, Pose())
        Leeway(Pose(), MOVES[Action.FORWARD]).path(self._memory.obstacles, Pose(), _RADIUS)
        self._planner.note_blocked()
        self._planner.steer(Action.LEFT)

    def wants_picture(self, odometry: Pose) -> bool:
        """Pictures from about one pose would add up their errors on the map."""
        if self._viewed_from is None:
            return True
        x, y, yaw = self._search.own_pose(odometry).relative_to(self._viewed_from)
        return math.hypot(x, y) > _BETWEEN_VIEWS[0] or abs(yaw) > _BETWEEN_VIEWS[1]

    def see(self, frame: Frame, odometry: Pose) -> None:
        """`odometry` is where the picture was taken from."""
        forward, left, height = self._agent.see(frame, odometry).picture.points
        pose = self._viewed_from = self._search.own_pose(odometry)
        upright = (height > _WALL_HEIGHTS[0]) & (height < _WALL_HEIGHTS[1])
        upright &= (forward > 0) & (forward < _WALL_RANGE)
        eye = pose.then(self._search.rig.camera.offset)
        points = np.stack(eye.to_world(forward[upright], left[upright]), axis=1)
        found = self._walls.update(points[one_to_a_cell(points, 0.04)].astype(float))
        self._wall_yaw = self._wall_yaw if found is None else found
        self._drift.note_view(pose, found)

    def hear(self, audio: Array, odometry: Sequence[Pose]) -> None:
        """A second of sound, and poses that are spread evenly over it, with no jump in yaw."""
        listening = self._listening
        if listening.believes(audio, odometry):
            self._agent.hear(audio, pose_when_heard(audio, odometry))
            sound = self._memory.sound
            listening.note(not sound.seconds_silent, sound.last_path_length)
        elif listening.sound_is_over:
            self._memory.note_silence()

    def note_arrival(self, blocked: bool = False) -> None:
        """The wheels are at the waypoint, or as near as they could get if `blocked`."""
        self._arrived, self._viewed_from = True, None
        if blocked:
            # Only a step from where the robot stands can tell which way is closed.
            self._careful_until = self._search.step + _CAREFUL_STEPS
            self._planner.note_blocked()

    def note_halt(self) -> None:
        """The robot was halted on its way. The next step is from where it stands."""
        self._agent.note_interruption()
        self._target, self._stop = None, None
        self._answered.note_halt()
        self._planner.note_other_move(by_answer=False)
        self.note_arrival()

    def finish_next_move(self) -> None:
        """The robot is to complete the next move before another is decided."""
        self._careful_until = max(self._careful_until, self._search.step + 1)

    def decide(self, odometry: Pose) -> Move | Question | None:
        """The next step, if one is due. A question or a STOP comes only while the robot stands."""
        self._planner.note_pose(robot := self._search.own_pose(odometry))
        if self._viewed_from is None or self._listening.halts:
            return None
        if self._arrived:
            self._planner.note_arrival()
        if self._stop:
            return self._approach(robot)
        if not (pose := self._next_stand(robot)):
            return None
        unseen = self._has_yet_to_look(robot)
        deferred = () if self._arrived else _ALL_BUT_FORWARD if unseen else (Action.STOP,)
        decision = self._agent.decide(self._origin.then(pose), deferred, self._planner)
        if decision is None:
            self._planner.note_other_move(by_answer=False)
            self._target, self._may_curve = pose, False
            self._lead *= unseen
        elif isinstance(decision, Move) and decision.action == Action.STOP:
            self._begin_approach(decision, pose, robot)
            return self._approach(robot)
        elif isinstance(decision, Move):
            self._set_off(pose, robot, decision)
            # Only now, as the waypoint moves with it.
            turned = odometry.then(Pose(yaw=-self._drift.take_correction()))
            self._search.origin = turned.then(self._origin.relative_to(odometry))
        else:
            self._answered.note_question(pose)
        return decision

    @property
    def _origin(self) -> Pose:
        return self._search.origin or Pose()

    def _has_yet_to_look(self, robot: Pose) -> bool:
        target = self._target if self._must_face and not self._arrived else None
        return abs((target or robot).relative_to(robot).yaw) > _FACING

    def _next_stand(self, robot: Pose) -> Pose | None:
        """Where the next step is from. None while the robot is too far behind."""
        target = self._target or robot
        yaw = squared(target.yaw, self._wall_yaw)
        if self._arrived:
            return robot._replace(yaw=yaw)
        if math.dist(target[:2], robot[:2]) >= self._lead:
            return None
        if self._has_yet_to_look(robot) and not self._may_curve:
            return None
        if self._on_a_leg:
            return robot._replace(yaw=squared(robot.yaw, self._wall_yaw))
        # The step may have led into what was not seen yet, or through a doorway to the side.
        found = Leeway(robot, target).path(self._memory.obstacles, robot, _RADIUS)
        if not found or path_length(found[0]) > self._lead + _SLACK:
            return None
        x, y = found[0][-1].tolist()
        return Pose(x, y, yaw)

    def _set_off(self, pose: Pose, robot: Pose, move: Move) -> None:
        leg, ordered = self._planner.leg, move.option == Option.LANGUAGE
        self._arrived, self._on_a_leg = False, False
        if leg and leg.action == move.action and not ordered:
            self._begin_leg(leg, robot)
        else:
            self._planner.note_other_move(ordered)
            self._begin_step(pose, move.action, ordered)
        if self._search.step <= self._careful_until:
            self._lead = 0.0

    def _begin_step(self, pose: Pose, action: Action, ordered: bool) -> None:
        # Whoever gave an order wants to see it carried out.
        grid = self._memory.ego_grid
        news = ordered or _shows_news(grid, action)
        self._target = pose.then(MOVES[action])
        if ordered and action == Action.FORWARD:
            self._answered.note_step_forward(pose)
        self._must_face = news and action != Action.FORWARD
        # A robot that drives on that way will see it anyhow, so it need not stop to turn.
        onward = grid.place(*self._target.to_world(1.0, 0.0))
        self._may_curve = not ordered and grid.seen[onward] > 0 and grid.distances[onward] < 2
        self._lead = _SHORT_LEAD if news else _LONG_LEAD

    def _begin_leg(self, leg: Leg, robot: Pose) -> None:
        self._target, self._on_a_leg, self._lead = leg.waypoint, True, _SHORT_LEAD
        self._must_face, self._may_curve = leg.action != Action.FORWARD, False
        if leg.action == Action.FORWARD:
            # It may have to ask there, and directions are for a robot that is square to the room.
            self._target = leg.waypoint._replace(yaw=squared(leg.waypoint.yaw, self._wall_yaw))
            self._lead = min(_SHORT_LEAD, math.dist(robot[:2], leg.waypoint[:2]) / 2)
            # A leg that is short, or not straight ahead, must not count as a bump.
            self._agent.note_interruption()

    def _begin_approach(self, stop: Move, pose: Pose, robot: Pose) -> None:
        self._stop, self._source = stop, self._planner.source()
        # A route's last step is driven to its end before any thing may lead elsewhere.
        self._lead = 0.0 if stop.option == Option.LANGUAGE else math.inf
        self._legs_left = _LEGS_OF_AN_APPROACH
        if self._agent.refusal:
            self._answered.note_refusal()
        if stop.option == Option.LANGUAGE and self._answered.note_stop(pose):
            # The thing may be misnamed, so it must not lead away from a place that is confirmed.
            self._source = None

    def _doubts(self, stop: Move, robot: Pose) -> bool:
        """Whether to ask once more, from where it has ended up. A person's "stop" is final."""
        if not self._search.queries_left or self._answered.has_asked_at(robot):
            return False
        if stop.option == Option.LANGUAGE:
            return self._memory.answers.of_speaker
        return not self._planner.is_sure_of_stop()

    def _approach(self, robot: Pose) -> Move | None:
        """After a STOP, it closes in on the thing that it means, and faces it."""
        due = self._arrived or math.dist(robot[:2], (self._target or robot)[:2]) < self._lead
        if self._source is not None and self._legs_left and due:
            waypoint, last = self._planner.approach(self._source)
            self._legs_left, self._lead = 0 if last else self._legs_left - 1, _SHORT_LEAD
            if waypoint:
                self._target, self._arrived = waypoint, False
        if self._source is not None and self._arrived:
            self._memory.approach = Approach(self._source, robot)
        if not (self._arrived and (stop := self._stop)):
            return None
        if not self._doubts(stop, robot):
            self._memory.stopped_against_answer = self._answered.was_sent_on_from(robot)
            return stop
        # Or else πl would say "stop" again, in place of the question.
        self._search.end_option()
        self._planner.ask_before_stopping(self._source)
        self._stop = None
        self._answered.note_question(robot)
        # Each question belongs to a step, so the approach counts as one.
        return stop._replace(action=Action.FORWARD)


def _shows_news(grid: EgoGrid, action: Action) -> bool:
    """Whether the view after a move would hold open floor that has not been seen well."""
    ahead, aside = MOVES[action].to_local(FORWARD, LEFT)
    in_view = (ahead > 0.5) & (ahead < _VIEW_METRES + 0.5) & (np.abs(aside) < ahead + 0.5)
    open_floor = grid.distances < 1.3 * (np.abs(FORWARD) + np.abs(LEFT)) + 1
    return (in_view & open_floor & (grid.seen < _GLIMPSED)).sum() >= _PLACES_WORTH_A_LOOK
