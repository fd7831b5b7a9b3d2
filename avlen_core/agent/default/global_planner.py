"""The smooth pace's planner: it drives towards the goal estimate when πg is stuck or lost.

πg learned steps of a metre on a grid. Among real furniture those miss narrow ways, and on wheels
each turn to and fro takes seconds. The planner heads for one target at a time, by a fine costmap.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.planner_estimate import PlannerEstimate, is_silent
from avlen_core.agent.default.search_targets import KeptTarget, SearchTarget, SearchTargets
from avlen_core.agent.default.seen_things import gap, rows_in_reach, thing_meant
from avlen_core.agent.default.stop_threshold import StopThreshold
from avlen_core.agent.mapping.ego_grid import RADIUS, SIDE
from avlen_core.agent.mapping.path_planner import AHEAD, PathPlanner, Plan
from avlen_core.agent.search import Search
from avlen_core.agent.triggers import TriggerInput
from avlen_core.types import Action, Array, Pose

_HERE = RADIUS * SIDE + RADIUS
_REPEATS_OF_A_LOOP, _STEPS_AFTER_A_LOOP = 2, 12
_LOST_STEPS = 45
"""Of silence. By then πg mostly drives to and fro over floor that it has seen."""

# The probability that a stop needs to go unconfirmed, and if an answer says to stop.
_SURE, _TO_OBEY = 0.9, 0.01
_SHARE_AFTER_A_TRY = 0.6
_TO_GO_UNASKED = 0.75
"""The probability that its way is the right one."""
_WAIT, _LAST_WAIT, _LAST_WAIT_WITH_A_MAP = 8, 60, 25
"""Steps between two queries."""
_IF_LED_AWAY, _IF_NOT_CONFIRMED, _AWAY_METRES = 0.02, 0.3, 0.5

# Factors of a target's worth.
_IF_KEPT, _IF_SEEN, _IF_A_LOOK, _PER_TRY = 1.5, 1.5, 3.0, 0.3
_IF_NO_STOP, _WELL_SEEN = 0.1, 0.7
"""For a place that would show nothing new, and where it would not stop."""
_LOSS_PER_RADIAN = 0.08
_LOOK_METRES, _OUT_OF_VIEW = 4.5, math.radians(35)
_KEPT_METRES, _SAME_METRES, _THERE_METRES, _STALLED_METRES = 2.0, 1.1, 0.5, 0.25
_REMEMBERED = 200
_DEAREST_APPROACH = 15.0
_STALLS_TO_GIVE_UP = 30
"""At one place. Each takes about a second, so a person has time to step aside."""


class Leg(NamedTuple):
    """One step of the planner. Its `waypoint` is in the search's frame."""

    action: Action
    waypoint: Pose


class _Stop(NamedTuple):
    """One that was decided on, at the `rows` of the map's things if there are any."""

    rows: Array
    robot: Pose
    chance: float


class GlobalPlanner:
    """Tell it `note_pose` as the robot drives, and pass it to `Agent.decide`.

    It is in charge after a long silence, or after a short one if it `explores`.
    """

    def __init__(self, search: Search[MapMemory], explores: bool) -> None:
        self._search, self._memory, self._explores = search, search.memory, explores
        self._paths, self._robot = PathPlanner(search.memory.map), Pose()
        self._driving: tuple[Plan, int] | None = None
        self._target: Array | None = None
        self._kept: KeptTarget | None = None
        self._tried: deque[Array] = deque(maxlen=_REMEMBERED)
        self._looked_at: deque[Array] = deque(maxlen=_REMEMBERED)
        self._stop: _Stop | None = None
        self._in_doubt: Array | None = None
        self._asked_about = np.zeros(0, int)
        """The rows of the things that it has stood before, and then asked."""
        self._was_led, self._in_charge_until = False, 0
        self._stalled_at, self._stalls = Pose(), 0
        self._heading_for: tuple[SearchTargets, int] | None = None
        self._estimate, self._threshold = PlannerEstimate(search), StopThreshold(search)
        self.leg: Leg | None = None
        """That of the last `steer`, unless it left the move to πg, or stopped."""

    def note_pose(self, robot: Pose) -> None:
        self._robot = robot
        self._paths.note_pose(robot)
        if math.dist(robot[:2], self._stalled_at[:2]) > _THERE_METRES:
            self._stalled_at, self._stalls = robot, 0

    def note_arrival(self) -> None:
        """The wheels have done what they could about the last waypoint."""
        driving, self._driving = self._driving, None
        if driving and math.dist(driving[0].robot[:2], self._robot[:2]) < _STALLED_METRES:
            self._paths.note_stall(*driving)
            self._kept, self._stalls = None, self._stalls + 1
            self._tried.append(driving[0].costmap.points[driving[1]].copy())

    def note_other_move(self, by_answer: bool) -> None:
        """The robot is to do something other than its `leg`."""
        self._was_led |= by_answer
        self._driving = self._in_doubt = None
        if by_answer:
            self._estimate.forget_earlier_steps()

    def note_blocked(self) -> None:
        """After a loop or a blockage, it is in charge for a while, and as long as it drives on."""
        self._in_charge_until = self._memory.steps + _STEPS_AFTER_A_LOOP

    def steer(self, action: Action) -> Action | None:
        """Its own move, if it is in charge and has one."""
        memory = self._memory
        self._weigh_last_stop()
        self._estimate.update()
        self._threshold.update()
        self.leg = self._heading_for = None
        if (rows := self._in_doubt) is not None:
            self._in_doubt = None
            return self._stop_at(rows, 0.0)
        if self._stalls >= _STALLS_TO_GIVE_UP:
            return self._stop_at(np.zeros(0, int), 0.0)
        if memory.repeats().sum() >= _REPEATS_OF_A_LOOP:
            self.note_blocked()
        if not is_silent(memory):
            self._kept = None
        lost = is_silent(memory) if self._explores else memory.sound.seconds_silent >= _LOST_STEPS
        if not (self._kept or lost or memory.steps < self._in_charge_until):
            return None
        plan = self._paths.plan(self._robot)
        targets = SearchTargets(self._search, plan, self._estimate.chances())
        if action == Action.STOP:
            chance = targets.chance_around(_HERE)
            if chance > self._threshold.chance:
                return self._stop_at(rows_in_reach(self._search, _HERE), chance)
        return self._move_for_best(plan, targets)

    def asks(self, moment: TriggerInput, proposed: bool) -> bool:
        """Before its own stop if that is in doubt. If it explores, it also times the other queries.

        With a known map, an answer rules out whole rooms, so it asks where the way is in doubt.
        Without one it follows πq, but keeps the last query for a while, to confirm a stop.
        """
        if moment.action == Action.STOP:
            return proposed or bool(self._stop and self._stop.chance < _SURE)
        if not self._explores:
            return proposed
        waited, is_last = moment.steps_since_query, moment.queries_left == 1
        if self._memory.building:
            due = waited is None or waited >= (_LAST_WAIT_WITH_A_MAP if is_last else _WAIT)
            return due and self._chance_of_way() < _TO_GO_UNASKED
        return proposed and (not is_last or (waited or moment.step) >= _LAST_WAIT)

    def believes_arrival(self) -> bool:
        """Off the grid, the robot's own place may hold little of the estimate around it."""
        return self._chance_here() > _TO_OBEY

    def is_sure_of_stop(self) -> bool:
        return self._chance_here() >= _SURE

    def ask_before_stopping(self, rows: Array | None) -> None:
        """Its next move is a STOP that is in doubt, at these `rows` of the map's things."""
        self._in_doubt, self._was_led = np.zeros(0, int) if rows is None else rows, False
        self._asked_about = np.r_[self._asked_about, self._in_doubt]

    def source(self) -> Array | None:
        """After a STOP: the rows of the map's things that it takes for the source."""
        if self._stop and len(self._stop.rows) and not self._was_led:
            return self._stop.rows
        thing = thing_meant(self._search)
        if thing is None or (self._was_led and np.isin(thing.rows, self._asked_about).any()):
            return None
        return thing.rows

    def approach(self, rows: Array) -> tuple[Pose | None, bool]:
        """The next waypoint towards a place before the `source`, and whether that is the last."""
        plan, source = self._paths.plan(self._robot), self._memory.map.things.centres[rows]
        if plan.paths.costs[cell := plan.cell_before(source)] > _DEAREST_APPROACH:
            return None, True
        self._driving, waypoint = (plan, cell), plan.waypoint(cell)
        if plan.paths.metres[cell] > AHEAD:
            return waypoint, False
        return _facing(waypoint, source[np.hypot(*(source - waypoint[:2]).T).argmin()]), True

    def _chance_here(self) -> float:
        plan = self._paths.plan(self._robot)
        return SearchTargets(self._search, plan, self._estimate.chances()).chance_around(_HERE)

    def _chance_of_way(self) -> float:
        """That the way on which its last move set off is the right one."""
        if self._heading_for is None:
            return 1.0
        targets, cell = self._heading_for
        return targets.chance_of_way(cell)

    def _weigh_last_stop(self) -> None:
        """An answer that moved the robot on, in place of stopping it, counts against the thing."""
        stop, led, self._stop, self._was_led = self._stop, self._was_led, None, False
        if led:
            self._target = self._kept = None
        if led and stop and len(stop.rows):
            points = self._memory.map.things.centres[stop.rows]
            before, after = gap(points, stop.robot), gap(points, self._robot)
            away = after > before + _AWAY_METRES
            self._estimate.deny(stop.rows, _IF_LED_AWAY if away else _IF_NOT_CONFIRMED)

    def _move_for_best(self, plan: Plan, targets: SearchTargets) -> Action | None:
        """The last target still competes, at the value that it had when it was chosen.

        The estimate changes with the robot's heading, often by more than two targets differ. Going
        by the latest one alone, the robot would turn to and fro between them.
        """
        kept, self._kept = self._kept, None
        options = [(x, x.is_frontier) for x in (*targets.frontiers(), *targets.places())]
        if kept and (resumed := targets.resume(kept)):
            options.append((resumed, kept.is_frontier))
        for target, is_frontier in sorted(options, key=lambda x: -self._worth(plan, x[0])):
            if (move := self._move_for(plan, target)) is not None:
                if move == Action.FORWARD:
                    self._heading_for = targets, target.cell
                    worthwhile = target.is_frontier or self._would_stop(plan, target)
                    self._kept = targets.keep(target, is_frontier) if worthwhile else None
                return move
        return None

    def _worth(self, plan: Plan, target: SearchTarget) -> float:
        point = plan.costmap.points[target.cell]
        worth = target.worth * _PER_TRY ** _count_near(self._tried, point)
        if self._target is not None and math.dist(point, self._target) < _KEPT_METRES:
            worth *= _IF_KEPT
        if self._needs_only_a_look(plan, target):
            return worth * _IF_A_LOOK
        known = is_silent(self._memory) and plan.costmap.seen[target.cell] >= _WELL_SEEN
        if known and not target.is_frontier and not self._would_stop(plan, target):
            worth *= _IF_NO_STOP
        turn = _turn_to(plan.robot, plan.path(target.cell)[:8][-1])
        return (
            worth
            * math.exp(-_LOSS_PER_RADIAN * abs(turn))
            * (1 if target.is_frontier else _IF_SEEN)
        )

    def _needs_only_a_look(self, plan: Plan, target: SearchTarget) -> bool:
        """A turn on the spot takes as long as a few centimetres of driving."""
        point, here = plan.costmap.points[target.cell], np.array(plan.robot[:2])
        return (
            target.is_frontier
            and math.dist(point, here) < _LOOK_METRES
            and abs(_turn_to(plan.robot, point)) > _OUT_OF_VIEW
            and plan.paths.costs[target.cell] < 1.5 * math.dist(point, here) + 1
            and not _count_near(self._looked_at, point)
            and bool(plan.costmap.in_sight(here, point[None])[0])
        )

    def _move_for(self, plan: Plan, target: SearchTarget) -> Action | None:
        """None if the robot is there already, and has too little reason to stop."""
        cell, point = target.cell, plan.costmap.points[target.cell].copy()
        if self._needs_only_a_look(plan, target):
            self._looked_at.append(point)
            turn = Action.LEFT if _turn_to(plan.robot, point) > 0 else Action.RIGHT
            self.leg, self._driving = Leg(turn, _facing(plan.robot, point)), None
            return turn
        rows = (
            np.zeros(0, int) if target.place is None else rows_in_reach(self._search, target.place)
        )
        if len(rows):
            cell = plan.cell_before(self._memory.map.things.centres[rows])
        if plan.paths.metres[cell] > _THERE_METRES:
            self._target, self._driving = point, (plan, cell)
            self.leg = Leg(Action.FORWARD, plan.waypoint(cell))
            return Action.FORWARD
        if self._would_stop(plan, target):
            return self._stop_at(rows, target.chance)
        self._tried.append(point)
        return None

    def _would_stop(self, plan: Plan, target: SearchTarget) -> bool:
        tries = _count_near(self._tried, plan.costmap.points[target.cell])
        return target.chance > self._threshold.chance * _SHARE_AFTER_A_TRY**tries

    def _stop_at(self, rows: Array, chance: float) -> Action:
        self._stop, self._driving = _Stop(rows, self._robot, chance), None
        return Action.STOP


def _count_near(points: Iterable[Array], point: Array) -> int:
    return sum(math.dist(x, point) < _SAME_METRES for x in points)


def _turn_to(pose: Pose, point: Array) -> float:
    forward, left = pose.to_local(*point.tolist())
    return math.atan2(left, forward)


def _facing(pose: Pose, point: Array) -> Pose:
    return pose.then(Pose(yaw=_turn_to(pose, point)))
