"""Sensor faults of random kind and timing, while the real motion node drives at a wall."""

import math
from collections import defaultdict

import numpy as np
import pytest
from sensor_faults import FAULTS
from turtlebot import ROOM, TurtleBot

from avlen_core.types import Action, Pose

FAULTS_IN_A_CAMPAIGN = 324
_MOVES_AFTER_A_FAULT = 3


@pytest.fixture(scope="module")
def robot(ros, tmp_path_factory):
    robot = TurtleBot(tmp_path_factory.mktemp("robot"))
    robot.start_node("motion")
    robot.meet(robot.steps.server_is_ready)
    yield robot
    robot.close()


def trial(robot, kind, rng):
    """The metres from the fault to the stop, and the room that was left."""

    def clearance():
        return min(ROOM - robot.pose.x, ROOM - robot.pose.y) - robot.config.robot_radius

    cause, named = FAULTS[kind]
    robot.mend()
    # So far from the last place that the node forgets what it saw there.
    across = rng.uniform(2, 4) if robot.pose.y > 6 else rng.uniform(8, 10)
    robot.pose = Pose(ROOM - rng.uniform(0.85, 1.5), across, rng.uniform(-0.5, 0.5))
    robot.pause(0.45)
    call, onset = robot.step(Action.FORWARD), robot.pose.x + rng.uniform(0, 0.45)
    robot.wait_for(lambda: robot.pose.x > onset or call.done)
    assert not call.done, (kind, call.result.message)
    cause(robot)
    place = robot.pose
    # The agent would go on asking for moves, for as long as none is refused.
    for _ in range(_MOVES_AFTER_A_FAULT):
        said = robot.finish(call)
        robot.wait_for(lambda: not any(robot.velocity))
        if said:
            break
        call = robot.step(Action.FORWARD if clearance() > 0.6 else Action.LEFT)
    robot.pause(0.1)
    assert named in said and not any(robot.velocity) and clearance() > 0, (kind, said, robot.pose)
    return math.dist(place[:2], robot.pose[:2]), clearance()


@pytest.mark.reflexes
@pytest.mark.parametrize("kind", ["depth frozen", "depth in float millimetres", "scan frozen"])
def test_a_sensor_that_lies_stops_the_robot(robot, kind, rng):
    assert trial(robot, kind, rng)[0] < 0.7


@pytest.mark.slow
def test_every_fault_ends_with_no_collision_zero_velocity_and_its_cause(robot, rng):
    figures, failures = defaultdict(list), []
    for kind in rng.permutation(np.resize(list(FAULTS), FAULTS_IN_A_CAMPAIGN)):
        try:
            figures[kind].append(trial(robot, kind, rng))
        except AssertionError as error:
            failures.append(str(error).partition("\n")[0])
            print(failures[-1], flush=True)
    for kind, rows in sorted(figures.items()):
        metres, room = np.transpose(rows) if rows else np.full((2, 1), np.nan)
        print(f"{kind:<30}{metres.max():6.2f} m{room.min():6.2f} m left")
    assert not failures
