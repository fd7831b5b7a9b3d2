import pytest

from avlen_core.agent import Agent, Question, Verdict
from avlen_core.agent.default.memory import Approach
from avlen_core.agent.default.seen_things import thing_found
from avlen_core.agent.language.goals import name_in
from avlen_core.errors import UserError
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.seeds import Stream
from avlen_core.types import Action, Pose


@pytest.mark.parametrize(
    ("words", "name", "with_the_detector"),
    [
        ("", "", ""),
        ("Any sound", "", ""),
        ("Please find the sink.", "sink", "sink"),
        ("a smoke alarm", "smoke alarm", "smoke alarm"),
        ("the washing machine", "washing machine", "washing machine"),
        ("a dripping tap", "water_drops", "water_drops"),
        ("someone knocking", "door_wood_knock", "door_wood_knock"),
        ("where's the ringing phone?", "phone", "phone"),
        ("the sound of a barking dog", "dog", "dog"),
        ("the old refrigerator", "fridge", "old refrigerator"),
        ("a walking stick", "walking stick", "walking stick"),
        ("theatre poster", "theatre poster", "theatre poster"),
    ],
)
def test_a_goal_in_words(words, name, with_the_detector):
    assert (name_in(words, False), name_in(words, True)) == (name, with_the_detector)


@pytest.mark.parametrize("words", ["anything but the dog", "the zeppelin", "x" * 400])
def test_a_goal_that_it_cannot_seek_is_refused(checkpoint, words):
    with pytest.raises(UserError):
        Agent(checkpoint).name_in(words)


def test_the_report_of_a_good_stop_a_blind_one_and_none(checkpoint):
    agent, episode = Agent(checkpoint), benchmark_episode("heard", 0, 8, stream=Stream.VALIDATION)
    world = Environment(episode)
    agent.reset(world.rig)
    assert agent.report().verdict == Verdict.NOT_FOUND and agent.report().source is None
    while not world.done:
        if isinstance(move := agent.act(world.observation), Question):
            agent.demonstrate(world.directions(3)[1])
        else:
            assert (agent.report().verdict == Verdict.NOT_FOUND) != (move.action == Action.STOP)
            world.step(move.action)
    found = agent.report()
    assert world.outcome.success and found.verdict == Verdict.FOUND
    assert found.name == episode.category and found.picture.ndim == 3
    memory, rows = agent.search.memory, thing_found(agent.search).rows
    memory.stopped_against_answer = True
    assert agent.report().verdict == Verdict.UNSURE
    memory.stopped_against_answer = False
    memory.approach = Approach(rows, memory.pose.then(Pose(-3)))
    assert agent.report().verdict == Verdict.UNSURE

    agent.reset(world.rig, "sink", budget=0)
    seen = Environment(episode).observation
    for _ in range(400):
        if agent.act(seen._replace(audio=0 * seen.audio)).action == Action.STOP:
            break
    doubted = agent.report(stopped=True)
    assert doubted.verdict == Verdict.UNSURE and doubted.confidence < 0.5
