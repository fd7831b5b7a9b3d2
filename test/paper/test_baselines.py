import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from avlen_core.agent import Agent, Checkpoint, Move
from avlen_core.agent.checkpoint import SHIPPED
from avlen_core.agent.config import AgentConfig
from avlen_core.agent.paper.policies import Asker, MemoryPolicy
from avlen_core.agent.paper.recurrent import SceneGru
from avlen_core.agent.paper.sizes import WaypointSizes
from avlen_core.agent.paper.waypoints import Waypoints, move_logits
from avlen_core.errors import UserError
from avlen_core.evaluation.benchmark import evaluate
from avlen_core.evaluation.trial import Settings
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.seeds import Stream
from avlen_core.train.recipe import packaged_recipes, read_recipe
from avlen_core.types import Action, Frame, Pose, Rig

BASELINES = "av-nav", "av-wan", "smt", "savi"
BRIEF = """
extends: {name}
stages:
  category: {{budget: 0}}
  location: {{budget: 0}}
  encoders: {{budget: 8, batch: 4}}
  imitation-memory: {{budget: 12, batch: 4, environments: 2}}
  ppo-memory: {{budget: 12, environments: 2, rollout_steps: 6}}
"""


def untrained(name, **navigator):
    torch.manual_seed(0)
    sizes = read_recipe("paper", packaged_recipes()[name]).stored_sizes
    sizes["navigator"] |= navigator
    checkpoint = Checkpoint(AgentConfig(preset="paper", sizes=sizes, vocabulary=["."]))
    checkpoint.model.navigator.policy.remembers.fill_(True)
    return checkpoint


def memory(rng, steps, features=8):
    rows, poses = rng.normal(size=(steps, features)), rng.normal(size=(steps, 4))
    return {"rows": rows.astype("f4"), "poses": poses, "goal": rng.normal(size=5).astype("f4")}


@pytest.mark.parametrize(
    ("core", "query", "reads"),
    [
        ("transformer", "goal", {"rows", "poses", "goal"}),
        ("transformer", "both", {"rows", "poses", "goal"}),
        ("transformer", "observation", {"rows", "poses"}),
        ("gru", "observation", {"rows"}),
    ],
)
def test_each_core_reads_what_its_paper_gives_it(rng, core, query, reads):
    policy = MemoryPolicy(8, 4, 16, 2, 5, core, query, categories=3)
    ours, other = memory(rng, 4), memory(rng, 4)
    values = policy.evaluate([ours, *(ours | {name: other[name]} for name in ours)])[1]
    changed = ~torch.isclose(values[1:], values[0], atol=1e-6)
    assert {name for name, differs in zip(ours, changed, strict=True) if differs} == reads


def test_the_gru_gives_each_memory_of_a_batch_its_own_last_state():
    gru, rows, lengths = SceneGru(8, 6), torch.randn(7, 8), torch.tensor([2, 5])
    alone = [gru.gru(gru.fuse(part))[1][0] for part in rows.split([2, 5])]
    torch.testing.assert_close(gru(rows, None, lengths, None), torch.stack(alone))


def test_the_asker_begins_with_the_state_that_the_navigator_has(rng):
    sizes = {"width": 16, "heads": 2, "memory": 5, "query": "both", "categories": 3}
    navigator, asker, steps = MemoryPolicy(8, 4, **sizes), Asker(8, **sizes), memory(rng, 4)
    asker.begin_from(navigator)
    asker.critic = navigator.critic
    counted = steps | {"queries": np.arange(4, dtype="f4")}
    torch.testing.assert_close(asker.evaluate([counted])[1], navigator.evaluate([steps])[1])


def test_a_moves_probability_is_that_of_the_reachable_waypoints_behind_it():
    logits = torch.tensor([[1.0, 2.0, 1.0, 50.0, 4.0]]).log()
    first = torch.tensor([[Action.STOP, Action.FORWARD, Action.LEFT, -1, Action.FORWARD]])
    assert move_logits(logits, first).exp()[0].tolist() == pytest.approx(
        [1 / 8, 6 / 8, 1 / 8, 0], abs=1e-3
    )


@pytest.mark.parametrize(("steps", "moves"), [(1, 1), (2, 2), (10, 4)])
def test_the_planner_keeps_to_a_waypoint_until_it_is_there_or_out_of_steps(steps, moves):
    waypoints, pose, taken = Waypoints(WaypointSizes(radius=4, steps=steps), Rig()), Pose(), []
    nothing = Frame(np.zeros((64, 64, 3), "u1"), np.zeros((64, 64), "f4"))
    waypoints.update(nothing, 0.0, pose, None)
    waypoints.logits = np.eye(81)[waypoints.cell_of(0, 3)]
    action = Action.LEFT
    while action is not None:
        waypoints.note_action(action)
        taken.append(action)
        pose = pose.then(Pose(1.0) if action == Action.FORWARD else Pose(yaw=np.pi / 2))
        waypoints.update(nothing, 0.0, pose, action)
        action = waypoints.committed_move()
    assert taken == [Action.LEFT, *[Action.FORWARD] * 3][:moves]


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_never_asks_and_says_why_it_follows_no_words(name):
    agent = Agent(untrained(name), "random")
    world = Environment(benchmark_episode("heard", 0, 0, stream=Stream.VALIDATION))
    agent.reset(world.rig, budget=17)
    move = agent.act(world.observation)
    assert isinstance(move, Move) and len(move.belief.places) == (name == "savi")
    with pytest.raises(UserError, match="no πl"):
        agent.model.language_option(agent.search, "left")


def test_a_row_that_is_remembered_is_the_one_that_the_encoders_give():
    model = untrained("smt").model
    world = Environment(benchmark_episode("heard", 0, 0, stream=Stream.VALIDATION))
    world.steps = 100
    search = model.begin(world.rig, None, 0)
    for _ in range(5):
        world.step(Action.LEFT)
        search.memory.note_action(Action.LEFT)
        with torch.no_grad():
            model.perceive([search], [world.observation])
    rows = search.memory.recall(5)["rows"]
    assert len(search.memory.encoded) == len(np.unique(rows, axis=0)) == 4
    assert np.array_equal(rows[0], rows[4])


@pytest.mark.parametrize("weight", [0, 1.5])
def test_a_move_that_is_repeated_from_one_place_and_heading_is_penalised(weight):
    model = untrained("smt", revisit_penalty=weight).model
    world = Environment(benchmark_episode("heard", 0, 0, stream=Stream.VALIDATION))
    search, penalties = model.begin(world.rig, None, 0), []
    for _ in range(9):
        with torch.no_grad():
            model.perceive([search], [world.observation])
            penalties.append(model.run_policy([search])[0].penalty)
        search.memory.note_action(Action.LEFT)
        world.step(Action.LEFT)
    assert [x[Action.LEFT] for x in penalties] == [weight * (step // 4) for step in range(9)]
    assert not any(x[Action.FORWARD] or x[Action.RIGHT] for x in penalties)


def test_baselines_train_on_one_anothers_encoders_and_are_scored(avlen, limit_steps, tmp_path):
    start = "shipped"
    for name, stages in (("av-nav", ["encoders"]), ("av-wan", [])):
        (recipe := tmp_path / f"{name}.yaml").write_text(BRIEF.format(name=name))
        options = "--preset", "paper", "--recipe", recipe, "--from", start
        start = tmp_path / name
        avlen(
            "train", *options, "--out", start, "--stage", *stages, "imitation-memory", "ppo-memory"
        )
    first, second = (load_file(tmp_path / x / "navigator.safetensors") for x in BASELINES[:2])
    assert all(torch.equal(first[x], second[x]) for x in first if x.startswith("encoders."))
    assert len(second["policy.actor.bias"]) == 81
    limit_steps(10)
    scores = avlen("eval", "--checkpoint", start, "--validation", "--episodes", 1)
    assert scores["episodes"] == 1 and scores["queries"] == 0


def test_an_unknown_recipe_to_extend_is_named(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: av-nab")
    with pytest.raises(UserError, match="did you mean 'av-nav'"):
        read_recipe("paper", tmp_path / "mine.yaml")


@pytest.mark.parametrize("name", [*BASELINES, "paper"])
def test_the_shipped_agents_have_their_recipes_sizes_and_go_towards_a_sound(name, limit_steps):
    folder, recipe = {"savi": ("paper", "paper-cpu"), "paper": ("paper", "paper-cpu")}.get(
        name, (name, name)
    )
    sizes = read_recipe("paper", packaged_recipes()[recipe]).stored_sizes
    assert Checkpoint.load(SHIPPED / folder).config.sizes == sizes | {
        "follower": sizes["follower"] | {"text_width": 384}
    }
    limit_steps(15)
    records = evaluate(Settings(agent=name, validation=True, sound_seconds=15), range(6))
    assert np.mean([x.outcome.geodesic - x.outcome.distance_left for x in records]) > 3
    assert name == "paper" or not any(x.dialogue for x in records)


def test_a_shipped_agent_is_not_scored_in_the_place_of_the_users_checkpoint(refusal):
    assert "leave out --agent" in refusal("eval", "--agent", "smt", "--checkpoint", SHIPPED)
