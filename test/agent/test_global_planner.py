"""When the smooth pace's planner takes over from πg, and what it does, on a map drawn here."""

import math

import numpy as np
import pytest

from avlen_core.agent import Agent
from avlen_core.agent.default.global_planner import GlobalPlanner
from avlen_core.agent.default.memory import Approach
from avlen_core.agent.default.planner_estimate import PlannerEstimate
from avlen_core.agent.default.reporting import report_of_stop
from avlen_core.agent.default.seen_things import thing_found
from avlen_core.agent.default.stop_threshold import StopThreshold
from avlen_core.agent.dialogue.evidence import GoalEstimate
from avlen_core.agent.mapping.ego_grid import SIDE
from avlen_core.agent.mapping.map_kernels import row_at
from avlen_core.agent.mapping.sound_evidence import SoundEvidence
from avlen_core.agent.mapping.surroundings import Surroundings
from avlen_core.agent.report import Report, Verdict
from avlen_core.agent.triggers import TriggerInput
from avlen_core.categories import OBJECTS, UNKNOWN
from avlen_core.types import Action, Pose, Rig

NEAR_CLOCK, FAR_CLOCK = (0.0, 4.0), (0.0, -7.0)


@pytest.fixture
def search(checkpoint):
    """The sound is over. It has seen open floor with two clocks."""
    (agent := Agent(checkpoint)).reset(Rig(sidesteps=True), "clock")
    memory = agent.search.memory
    for x, y in np.mgrid[-9:9:0.5, -9:9:0.5].reshape(2, -1).T:
        memory.map.seen.values[row_at(memory.map.seen, x, y, True), 0] = 1
    cells = [(x + dx, y) for x, y in (NEAR_CLOCK, FAR_CLOCK) for dx in (0, 0.25)]
    boxes = np.array([[x - 0.1, y - 0.1, x + 0.1, y + 0.1] for x, y in cells])
    memory.map.set_objects(boxes, np.eye(len(OBJECTS))[[OBJECTS.index("clock")] * len(boxes)])
    memory.sound.seconds_silent = 10
    return agent.search


def stand(search, pose, near):
    """The estimate is split between the clocks."""
    memory, chances = search.memory, np.zeros((SIDE, SIDE))
    memory.stand(pose)
    for clock, chance in (NEAR_CLOCK, near), (FAR_CLOCK, 1 - near):
        chances[memory.ego_grid.place(*clock)] = chance
    there = Surroundings(memory.ego_grid, memory.category, None)
    memory.estimate = GoalEstimate(there, chances.ravel(), chances.ravel())


def steer(planner, search, pose, action=Action.LEFT, near=0.5):
    stand(search, pose, near)
    planner.note_pose(pose)
    return planner.steer(action)


def drive(planner, search, pose):
    """To where it stops."""
    for _ in range(20):
        if steer(planner, search, pose) == Action.STOP:
            return pose
        pose = planner.leg.waypoint
    pytest.fail("it did not stop")


def moment(action, queries_left=3, waited=None):
    return TriggerInput(30, np.full(4, 0.25), action, queries_left, waited)


@pytest.mark.parametrize("end", ["sound", "answer"])
def test_for_recovery_it_is_in_charge_from_a_blocked_move_until_there_is_news(search, end):
    planner = GlobalPlanner(search, explores=False)
    assert steer(planner, search, Pose()) is None
    assert planner.asks(moment(Action.FORWARD, 1, 5), proposed=True)
    planner.note_blocked()
    assert steer(planner, search, Pose()) == Action.FORWARD and planner.leg.waypoint.y > 1
    for step in range(12):
        search.memory.note_action(Action.FORWARD)
        search.memory.stand(Pose(step + 1, 0))
    assert steer(planner, search, Pose(yaw=math.pi / 2)) == Action.FORWARD
    if end == "sound":
        search.memory.sound.seconds_silent = 0
    else:
        planner.note_other_move(by_answer=True)
    assert steer(planner, search, Pose()) is None


def test_for_recovery_it_takes_over_after_a_long_silence(search):
    planner = GlobalPlanner(search, explores=False)
    search.memory.sound.seconds_silent = 30
    assert steer(planner, search, Pose()) is None
    search.memory.sound.seconds_silent = 60
    assert steer(planner, search, Pose()) == Action.FORWARD


@pytest.mark.parametrize(("metres", "stops"), [(0.0, True), (0.1, False)])
def test_it_stops_once_it_has_long_got_nowhere(search, metres, stops):
    planner, moves = GlobalPlanner(search, explores=True), []
    for step in range(35):
        moves.append(steer(planner, search, Pose(5 + step * metres, 0, math.pi)))
        planner.note_arrival()
    assert Action.STOP not in moves[:30] and (moves[-1] == Action.STOP) == stops


def test_an_estimate_that_flickers_does_not_turn_it_round(search):
    planner, pose = GlobalPlanner(search, explores=True), Pose(0, -1, -math.pi / 2)
    for near in 0.05, 0.8, 0.05, 0.8:
        assert steer(planner, search, pose, near=near) == Action.FORWARD
        assert planner.leg.waypoint.y < pose.y
        pose = pose.then(Pose(x=0.5))


def test_it_turns_round_if_the_estimate_stays_changed(search):
    planner, pose = GlobalPlanner(search, explores=True), Pose(0, -1, -math.pi / 2)
    steer(planner, search, pose, near=0.05)
    for _ in range(12):
        steer(planner, search, pose, near=0.95)
    assert planner.leg.waypoint.y > pose.y


def test_it_explores_only_while_no_sound_is_heard(search):
    planner = GlobalPlanner(search, explores=True)
    assert steer(planner, search, Pose()) == Action.FORWARD
    search.memory.sound.seconds_silent = 0
    assert steer(planner, search, Pose()) is None and planner.leg is None


def test_it_asks_at_the_nearer_clock_and_goes_to_the_other_when_led_away(search):
    planner = GlobalPlanner(search, explores=True)
    assert math.dist(drive(planner, search, Pose())[:2], NEAR_CLOCK) < 1.3
    assert planner.asks(moment(Action.STOP), proposed=False)
    planner.note_other_move(by_answer=True)
    assert math.dist(drive(planner, search, Pose(0, 1.5))[:2], FAR_CLOCK) < 1.3
    assert not planner.asks(moment(Action.STOP), proposed=False)


def test_it_keeps_its_last_query_for_a_while(search):
    planner = GlobalPlanner(search, explores=True)
    asks = [planner.asks(moment(Action.FORWARD, *x), True) for x in ((2, 5), (1, 5), (1, 80))]
    assert asks == [True, False, True]


def shares_of_near_clock(estimate, search, nears):
    """Over some steps, at each of which the robot turns. It is the goal with chance `near`."""
    for near in nears:
        search.memory.note_action(Action.LEFT)
        stand(search, search.memory.pose.then(Pose(yaw=math.pi / 2)), near)
        chances = estimate.chances().reshape(SIDE, SIDE)
        yield chances[search.memory.ego_grid.place(*NEAR_CLOCK)] / chances.sum()


def test_its_estimate_holds_steady_while_the_robot_turns(search):
    shares = list(shares_of_near_clock(PlannerEstimate(search), search, [0.05, 0.95] * 6))
    assert shares[0] < 0.2 and np.ptp(shares[-4:]) < 0.1 and 0.35 < shares[-1] < 0.65


@pytest.mark.parametrize("news", ["sound", "answer", "new floor"])
def test_news_changes_its_estimate_at_once(search, news):
    memory, estimate = search.memory, PlannerEstimate(search)
    seen = memory.map.seen.values.copy()
    if news == "new floor":
        memory.map.seen.values[:] = 0.1
    assert max(shares_of_near_clock(estimate, search, [0.01] * 8)) < 0.1
    memory.map.seen.values[:] = seen
    if news == "sound":
        memory.sound.seconds_silent = 0
    elif news == "answer":
        memory.answers.add(1.0)
    assert next(shares_of_near_clock(estimate, search, [0.99])) > 0.9


@pytest.mark.parametrize(("ratio", "lowered"), [(10.0, True), (0.001, False)])
def test_a_stop_that_an_answer_led_away_from_is_unlikely_unless_that_is_doubted(
    search, ratio, lowered
):
    search.memory.answers.add(ratio, forgone=(0.0, 3.2))
    [share] = shares_of_near_clock(PlannerEstimate(search), search, [0.5])
    assert share < 0.25 if lowered else share > 0.45


def test_the_threshold_of_a_stop_falls_faster_while_it_sees_nothing_new(search):
    memory = search.memory
    assert StopThreshold(search).chance == 0.15
    while search.queries_left:
        search.spend_query()

    def after_50_steps(cells_a_step):
        threshold = StopThreshold(search)
        for step in range(50):
            memory.note_action(Action.FORWARD)
            for cell in range(cells_a_step):
                row_at(memory.map.seen, 20.0 + step, float(cell), True)
            threshold.update()
            threshold.update()
        return threshold.chance

    assert after_50_steps(0) < 0.35 < 0.5 < after_50_steps(10) < 0.6


def test_it_believes_a_stop_beside_a_clock_and_not_on_bare_floor(search):
    planner = GlobalPlanner(search, explores=False)
    steer(planner, search, Pose(0, 3))
    assert planner.believes_arrival()
    steer(planner, search, Pose(-6, 0))
    assert not planner.believes_arrival() and planner.source() is None


@pytest.mark.parametrize("cause", ["detector", "sound goes on", "no object"])
def test_it_believes_a_stop_on_bare_floor_if_the_source_may_have_no_label(search, cause):
    memory, planner = search.memory, GlobalPlanner(search, explores=False)
    steer(planner, search, Pose())
    chances = 0.8 * memory.estimate.chances
    chances[len(chances) // 2] = 0.2
    memory.estimate = memory.estimate._replace(chances=chances, unadvised=chances)
    assert not planner.believes_arrival()
    if cause == "detector":
        search.lookout = object()
    elif cause == "sound goes on":
        memory.sound.seconds_silent = 0
    else:
        memory.sound = SoundEvidence(UNKNOWN)
        memory.sound.seconds_silent = 10
    assert planner.believes_arrival()


def test_a_stop_at_an_alarm_is_not_left_for_a_thing_nearby(search):
    planner = GlobalPlanner(search, explores=False)
    steer(planner, search, Pose(0, 2))
    assert planner.source() is not None
    search.memory.sound = SoundEvidence(UNKNOWN)
    assert planner.source() is None


def test_after_a_stop_that_fell_short_it_closes_in_and_faces_the_thing(search):
    planner = GlobalPlanner(search, explores=False)
    steer(planner, search, Pose(0, 2))
    waypoint, last = planner.approach(planner.source())
    forward, left = waypoint.to_local(*NEAR_CLOCK)
    assert last and 0.4 < forward < 0.9 and abs(left) < 0.3


def test_the_report_is_of_the_thing_that_it_closed_in_on(search):
    planner = GlobalPlanner(search, explores=False)
    steer(planner, search, Pose(0, 2))
    assert thing_found(search) is None
    search.origin, rows = Pose(), planner.source()
    search.memory.approach = Approach(rows, planner.approach(rows)[0])
    guess = Report(Verdict.UNSURE, 0.0, "clock", None, "")
    report = report_of_stop(search, guess, thing_found(search), confirmed=False)
    assert report.verdict == Verdict.FOUND and math.dist(report.source, NEAR_CLOCK) < 0.2
