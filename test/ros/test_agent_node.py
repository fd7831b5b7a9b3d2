import subprocess
import sys
import threading

import pytest
from avlen_ros.action import FindSound, Query
from avlen_ros.msg import Decision
from avlen_ros.srv import GetOutcome, Instruct, ResetEpisode, Tell
from graph import PATIENCE, Graph
from lifecycle_msgs.msg import Transition
from rclpy.action import ActionClient
from test_docs import snippets

from avlen_core.evaluation.trial import Settings, Trials
from avlen_core.types import Action
from avlen_ros import topics

Result = FindSound.Result
SEED = 11
# With this budget the random trigger asks at every third step, from the first.
ALWAYS = 17
SLOW = 600.0


@pytest.fixture(scope="module")
def running(ros):
    graph = Graph(seed=SEED, trigger="random")
    graph.oracle = ActionClient(graph.client, Query, topics.QUERY)
    yield graph
    graph.close()


@pytest.fixture
def graph(running):
    assert running.set("sim_bridge", step_seconds=0.0)
    assert running.set("agent", answer_timeout=SLOW, sensor_timeout=60.0, step_timeout=2 * SLOW)
    yield running
    for name in set(running.processes) - {"sim_bridge", "agent"}:
        running.stop(name)
        running.wait_until(lambda: not running.oracle.server_is_ready())


@pytest.fixture
def operator(graph):
    process = graph.start("operator", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    graph.wait_until(graph.oracle.server_is_ready)
    # Reading its screen blocks, so words that never come must end in a failure.
    (deadline := threading.Timer(PATIENCE, process.kill)).start()
    yield process
    deadline.cancel()


def read_until(operator, words):
    assert any(words in line for line in operator.stdout)


def ask(graph, operator, step_limit=2):
    """Start a search, and return once its first question stands on the operator's screen."""
    call = graph.begin(budget=ALWAYS, step_limit=step_limit)
    graph.wait_for_feedback(lambda feedback: feedback.waiting_for_answer)
    read_until(operator, "Robot: I am looking for")
    return call


def begin_a_slow_move(graph):
    assert graph.set("sim_bridge", step_seconds=SLOW)
    call = graph.begin(budget=0)
    graph.wait_for_feedback(lambda feedback: feedback.step == 0)
    return call


def test_three_goals_in_a_row_go_as_they_do_without_ros(graph):
    graph.start("speaker")
    graph.wait_until(graph.oracle.server_is_ready)
    trials, answers = Trials(Settings(seed=SEED, trigger="random")), 0
    for index in range(3):
        result, (record, turns) = graph.result(graph.begin(index)), trials.play(index)
        assert [(d.move.action, d.option, d.instruction) for d in result.decisions] == [
            (turn.action, turn.option, turn.answer) for turn in turns
        ]
        stopped = turns[-1].action == Action.STOP
        assert result.code == (Result.ARRIVED if stopped else Result.STEP_LIMIT)
        assert graph.call(GetOutcome, topics.OUTCOME).success == record.outcome.success
        answers += len(record.dialogue)
    assert answers


def test_the_step_limit_ends_a_goal_and_feedback_has_the_estimate(graph):
    result = graph.result(graph.begin(budget=0, step_limit=2, category="Dog"))
    assert (result.code, len(result.decisions)) == (Result.STEP_LIMIT, 2)
    graph.wait_for_feedback(lambda feedback: feedback.step == 1)
    belief = graph.client.feedback.belief
    assert (belief.category, belief.header.frame_id) == ("pet", "odom")
    assert belief.position == belief.places[0]


def test_cancel_while_moving_stops_the_move(graph):
    call = begin_a_slow_move(graph)
    call.cancel()
    result = graph.result(call)
    assert (result.code, list(result.decisions)) == (Result.CANCELLED, [])


def test_a_second_goal_takes_over_from_the_first(graph):
    first = begin_a_slow_move(graph)
    graph.client.wait_until(lambda: False, 0.5)
    graph.set("sim_bridge", step_seconds=0.0)
    second = graph.client.start(budget=0, step_limit=2)
    assert graph.result(first).code == Result.PREEMPTED
    assert len(graph.result(second).decisions) == 2


def test_an_invalid_goal_is_explained_and_spares_the_running_one(graph):
    first = begin_a_slow_move(graph)
    refused = graph.client.find(60, category="toilett")
    assert refused.code == Result.INVALID_GOAL and "did you mean 'toilet'" in refused.message
    first.cancel()
    assert graph.result(first).code == Result.CANCELLED


def test_a_person_types_an_answer_and_the_robot_follows_it(graph, operator):
    call = ask(graph, operator)
    print("x" * 301, "Turn right, then turn left.", sep="\n", file=operator.stdin, flush=True)
    read_until(operator, "over 300 characters")
    decisions = graph.result(call).decisions
    assert decisions[0].instruction == "Turn right, then turn left."
    assert [d.move.action for d in decisions] == [Action.RIGHT, Action.LEFT]
    assert {d.option for d in decisions} == {Decision.LANGUAGE}


def say(operator, words):
    print(words, file=operator.stdin, flush=True)


def test_what_it_does_not_understand_it_asks_again_within_the_query(graph, operator):
    call = ask(graph, operator)
    say(operator, "she just left")
    read_until(operator, f"({ALWAYS - 1} more questions")
    read_until(operator, "Which way should I go?")
    read_until(operator, f"({ALWAYS - 1} more questions")
    say(operator, "go right, then stop")
    result = graph.result(call)
    assert [d.move.action for d in result.decisions] == [Action.RIGHT, Action.STOP]
    assert result.code == Result.ARRIVED


def test_told_to_wait_it_stands_until_it_is_told_to_go_on(graph, operator):
    call = ask(graph, operator)
    say(operator, "wait, stop, there's a baby on the floor")
    read_until(operator, "I am waiting")
    say(operator, "no!")
    read_until(operator, "I am waiting")
    assert graph.client.feedback.waiting_for_answer and graph.client.feedback.step == 0
    say(operator, "go on")
    assert graph.result(call).code == Result.STEP_LIMIT


@pytest.mark.parametrize(
    ("words", "report"), [("it's upstairs", "cannot get there"), ("call it off", "give up")]
)
def test_a_person_can_end_the_search_with_words(graph, words, report):
    call = begin_a_slow_move(graph)
    assert graph.call(Tell, topics.TELL, text=words).success
    result = graph.result(call)
    assert result.code == Result.CANCELLED and report in result.message


def test_a_persons_stop_cuts_the_move_short_and_a_programs_stop_arrives(graph):
    call = begin_a_slow_move(graph)
    assert graph.call(Tell, topics.TELL, text="stop").kind == "pause"
    graph.set("sim_bridge", step_seconds=0.0)
    assert not graph.client.wait_until(lambda: call.done or graph.client.feedback.step, 1.0)
    assert graph.call(Instruct, topics.INSTRUCT, instruction="stop").success
    result = graph.result(call)
    assert result.code == Result.ARRIVED
    assert [d.move.action for d in result.decisions] == [Action.STOP]


def test_cancel_while_waiting_withdraws_the_question(graph, operator):
    call = ask(graph, operator)
    call.cancel()
    assert graph.result(call).code == Result.CANCELLED
    read_until(operator, "withdrawn")


def test_when_nobody_answers_in_time_the_agent_goes_on(graph, operator):
    # The short timeout must not run out while the agent is still discovering the operator.
    (call := ask(graph, operator)).cancel()
    graph.result(call)
    read_until(operator, "withdrawn")
    graph.set("agent", answer_timeout=2.0)
    first, _ = graph.result(ask(graph, operator)).decisions
    assert first.question and not first.instruction and first.option == Decision.AUDIO_GOAL
    read_until(operator, "withdrawn")


def test_when_the_oracle_is_killed_mid_query_the_agent_goes_on(graph, operator):
    # The answer's timeout is far off: it is DDS that tells the agent.
    call = ask(graph, operator)
    operator.kill()
    first, _ = graph.result(call).decisions
    assert first.question and not first.instruction and first.option == Decision.AUDIO_GOAL


def test_observations_older_than_the_goal_are_never_acted_on(graph):
    graph.set("agent", sensor_timeout=1.0)
    goal = FindSound.Goal()
    goal.since.sec = 10**6
    result = graph.client.find(60, since=goal.since)
    assert (result.code, list(result.decisions)) == (Result.SENSOR_SILENT, [])


def test_the_lifecycle_ends_a_goal_refuses_others_and_comes_back(graph):
    call = begin_a_slow_move(graph)
    assert graph.transition(Transition.TRANSITION_DEACTIVATE)
    assert graph.result(call).code == Result.DEACTIVATED
    with pytest.raises(ConnectionError, match="not active"):
        graph.client.find(60)
    for name in ("CLEANUP", "CONFIGURE", "ACTIVATE"):
        assert graph.transition(getattr(Transition, f"TRANSITION_{name}"))
    graph.set("sim_bridge", step_seconds=0.0)
    assert len(graph.result(graph.begin(budget=0, step_limit=1)).decisions) == 1


def test_a_move_that_takes_too_long_fails_the_goal(graph):
    graph.set("agent", step_timeout=0.5)
    assert graph.result(begin_a_slow_move(graph)).code == Result.STEP_FAILED


def test_a_parameter_out_of_range_is_refused(graph):
    assert not graph.set("agent", camera_height=125.0)


def test_a_silent_sensor_ends_the_goal_with_its_topics_name(graph):
    assert graph.stop("sim_bridge") == 0
    # Until DDS knows that it has gone, a request would still be sent to the old bridge.
    graph.wait_until(lambda: not graph.client.count_publishers(topics.AUDIO))
    graph.start("sim_bridge", "-r", f"{topics.AUDIO}:=elsewhere")
    # Long enough for the agent to discover the new bridge's other topics.
    graph.set("agent", sensor_timeout=10.0)
    result = graph.result(graph.begin(budget=0))
    graph.stop("sim_bridge")
    graph.start("sim_bridge")
    assert result.code == Result.SENSOR_SILENT
    assert result.message == f"nothing new on /{graph.namespace}/audio for 10 s"


def test_the_manuals_client_gets_a_result(graph, tmp_path):
    [code] = snippets("ros.md").values()
    # If it hangs, this and the agent's timeout show which of them was waiting, and for what.
    watchdog = f"import faulthandler; faulthandler.dump_traceback_later({PATIENCE - 10})\n"
    (script := tmp_path / "snippet.py").write_text(watchdog + code, "utf-8")
    assert graph.set("agent", answer_timeout=0.1, step_timeout=PATIENCE / 2)
    graph.call(ResetEpisode, "truth/reset", index=0)
    command = sys.executable, script, "--ros-args", "-r", f"__ns:=/{graph.namespace}"
    printed = subprocess.check_output(command, text=True, timeout=PATIENCE)
    assert printed.startswith(f"{Result.ARRIVED} stopped at the ")
