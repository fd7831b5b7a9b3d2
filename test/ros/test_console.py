"""The console in headless Chromium, with the real agent and simulator behind it."""

import io
import json
import math
import os
import re
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import numpy as np
import pytest
import soundfile
from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from avlen_ros.action import Locate, Query
from avlen_ros.msg import SearchState
from avlen_ros.srv import ResetEpisode
from chromium import MARKUP, PHONE, chromium, console_url, tabs
from geometry_msgs.msg import PointStamped
from graph import PATIENCE, Graph
from lossy_proxy import LossyProxy
from nav_msgs.msg import Odometry
from PIL import Image
from playwright.sync_api import expect
from rclpy.action import ActionClient
from std_msgs.msg import Bool, UInt32
from std_srvs.srv import Trigger

from avlen_core.agent.language.dialogue_log import read_log
from avlen_core.robot.geometry import pose_of
from avlen_core.speech.synthesis import Synthesiser
from avlen_core.types import Action
from avlen_ros.bringup import NodePlan
from avlen_ros.calls import Call
from avlen_ros.discovery import simulation_variables
from avlen_ros.running import LATCHED
from avlen_ros.tools.supervisor import command_of

# With this budget the random trigger asks at every third step, from the first.
ALWAYS = 17
STAR = (95, 211, 141)


@pytest.fixture(scope="module")
def microphone(tmp_path_factory):
    """The file that Chromium plays as its capture device. It reads it for each recording."""
    return tmp_path_factory.mktemp("microphone") / "speech.wav"


@pytest.fixture(scope="module")
def browser(microphone):
    capture = f"--use-file-for-fake-audio-capture={microphone}%noloop"
    with chromium("--use-fake-device-for-media-stream", capture) as browser:
        yield browser


@pytest.fixture(scope="module")
def graph(ros, browser, tmp_path_factory, request):
    log = tmp_path_factory.mktemp("console") / "log.jsonl"
    graph = Graph(seed=11, trigger="random", oracle="operator", console="0", log=str(log))
    request.addfinalizer(graph.close)
    graph.log, graph.talking = log, []
    graph.url = console_url(graph.start("console", stdout=subprocess.PIPE))

    def keep(name, kind, topic, value, qos=LATCHED):
        setattr(graph, name, None)
        graph.client.create_subscription(kind, topic, lambda x: setattr(graph, name, value(x)), qos)

    keep("pose", Odometry, "odom", lambda x: pose_of(x.pose.pose), 1)
    keep("search", SearchState, "search_state", lambda x: x)
    keep("episode", UInt32, "truth/episode", lambda x: x.data)
    keep("source", PointStamped, "truth/goal", lambda x: (x.point.x, x.point.y))
    graph.client.create_subscription(Bool, "talking", lambda x: graph.talking.append(x.data), 10)
    graph.wait_until(lambda: graph.pose and graph.search)
    assert graph.set("agent", sensor_timeout=float(PATIENCE), step_timeout=float(PATIENCE))
    return graph


@pytest.fixture
def open_tab(graph, browser):
    """Each test begins in the first house."""
    graph.call(ResetEpisode, "truth/reset", index=0)
    pace(graph, 0.0)
    with ExitStack() as after:
        after.callback(graph.wait_until, lambda: not graph.search.searching)
        after.callback(graph.call, CancelGoal, "find_sound/_action/cancel_goal")
        yield after.enter_context(tabs(browser, graph.url))


@pytest.fixture
def proxy(graph):
    with LossyProxy(urlsplit(graph.url).port) as proxy:
        yield proxy
        proxy.shutdown()


def pace(graph, seconds):
    assert graph.set("sim_bridge", step_seconds=seconds)


@contextmanager
def frozen_simulator(graph):
    """A move that is begun meanwhile ends only afterwards."""
    graph.processes["sim_bridge"].send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        graph.processes["sim_bridge"].send_signal(signal.SIGCONT)


@contextmanager
def base(graph):
    """A motion node beside the simulator, which goes on serving `step`."""
    arguments = ["--ros-args", "-r", f"__ns:=/{graph.namespace}", "-p", "autostart:=false"]
    for part in ("send_goal", "cancel_goal", "get_result", "feedback", "status"):
        arguments += ["-r", f"step/_action/{part}:=unused/{part}"]
    command = command_of(NodePlan("avlen_ros", "motion", arguments, ends_run=False))
    with subprocess.Popen(command, env=os.environ | simulation_variables(os.environ)) as node:
        try:
            yield
        finally:
            node.terminate()


def start(page, budget=ALWAYS, button="#start"):
    expect(page.locator(button)).to_be_enabled()
    page.fill("#budget", str(budget))
    page.click(button)
    expect(page.locator("#status")).to_contain_text("your answer" if budget else "Searching")
    expect(page.locator("#queries")).to_have_text(str(max(budget - 1, 0)))
    return page


def say(page, text):
    page.fill("#words", text)
    page.click("#send")
    expect(page.locator("#words")).to_be_empty()


def show_moves(page, *moves):
    if not page.locator("#moves").is_visible():
        page.click("#correct summary")
    for move in moves:
        page.click(f'#moves [value="{move}"]')


def logged(graph, answer):
    def entries():
        # What follows the last newline is a line that the agent is still writing.
        lines = graph.log.read_text().split("\n")[:-1] if graph.log.exists() else []
        return [entry for entry in map(json.loads, lines) if entry["answer"] == answer]

    graph.wait_until(entries)
    return entries()[0]


def test_from_the_question_to_the_robots_move(graph, open_tab):
    page = start(open_tab())
    page.reload()
    expect(page.locator("#question")).to_contain_text("?")
    question = page.inner_text("#question")
    expect(page.locator("#left")).to_contain_text("s left")
    page.fill("#words", text := "Hang a right, then turn around")
    expect(page.locator("#outlook span")).to_have_text(["↱ right", "↰ left", "↰ left"])
    for picture in ("camera", "spectrogram", "view"):
        expect(page.locator(f"#{picture}")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#truth")).to_be_visible()
    expect(page.locator("#send")).to_be_enabled()
    page.press("#words", "Enter")
    entry = logged(graph, text)
    assert entry["moves"] == ["right", "left", "left"] and entry["question"] == question
    assert math.isclose(entry["path"][-1][2], math.pi / 2, abs_tol=1e-2)
    expect(page.locator("#dialogue li").nth(1)).to_have_text(text)
    expect(page.locator("#words")).to_be_empty()


def test_of_two_tabs_the_first_answer_wins(graph, open_tab):
    first, second = start(open_tab()), open_tab()
    expect(second.locator("#question")).to_be_visible()
    pace(graph, float(PATIENCE))
    second.fill("#words", "turn right twice")
    say(first, "turn left and go three steps")
    expect(second.locator("#question")).to_be_hidden()
    second.click("#send")
    expect(second.locator("#notice")).to_contain_text("Too late")
    expect(second.locator("#words")).to_have_value("turn right twice")
    first.click("#cancel")
    assert logged(graph, "turn left and go three steps")["moves"][0] == "left"
    assert "twice" not in graph.log.read_text()


def test_words_that_are_not_understood_stay_text_and_leave_the_question_open(graph, open_tab):
    page = start(open_tab())
    page.fill("#words", "x" * 301)
    expect(page.locator("#hint")).to_contain_text("too long")
    expect(page.locator("#send")).to_be_disabled()
    page.fill("#words", MARKUP)
    page.click("#send")
    expect(page.locator("#notice")).not_to_be_empty()
    expect(page.locator("#words")).to_have_value(MARKUP)
    expect(page.locator("#question")).to_be_visible()
    expect(page.locator("#queries")).to_have_text(str(ALWAYS - 1))
    show_moves(page, "left")
    page.click("#send")
    expect(page.locator("#dialogue li", has_text=f"{MARKUP} (left)")).to_be_visible()
    assert logged(graph, MARKUP)["question"] and page.locator("#conversation img").count() == 1
    page.click("#decline")
    expect(page.locator("#dialogue")).to_contain_text("There is no answer")


def test_a_reload_keeps_the_words_and_the_moves_that_are_shown_and_logged(graph, open_tab):
    page = start(open_tab())
    page.fill("#words", "hard to port")
    show_moves(page, "left", "forward", "", "right")
    page.reload()
    expect(page.locator("#words")).to_have_value("hard to port")
    expect(page.locator("#outlook span")).to_have_text(["↰ left", "↱ right"])
    expect(page.locator("#moves")).to_be_visible()
    page.click("#send")
    entry = logged(graph, "hard to port")
    assert entry["moves"] == ["left", "right"] and entry["finished"] and entry["question"]


def test_a_correction_belongs_to_the_words_that_were_sent(graph, open_tab):
    page = start(open_tab())
    say(page, text := "bear right")
    assert logged(graph, text)["moves"][0] == "right"
    expect(page.locator("#queries")).to_have_text(str(ALWAYS - 2))
    step = page.inner_text("#step")
    show_moves(page, "forward", "right")
    expect(page.locator("#amend")).to_contain_text(text)
    page.click("#amend")
    expect(page.locator("#outlook span")).to_have_count(0)
    expect(page.locator("#question")).to_be_visible()
    expect(page.locator("#step")).to_have_text(step)
    page.click("#cancel")
    expect(page.locator("#status")).to_contain_text("cancelled")
    taught = [x.actions for x in read_log(graph.log) if x.text == text]
    assert taught == [(Action.FORWARD, Action.RIGHT)]


def test_moves_that_are_left_over_never_become_the_meaning_of_new_words(graph, open_tab):
    page = start(open_tab())
    show_moves(page, "forward", "forward")
    page.click("#correct summary")
    expect(page.locator("#outlook span")).to_have_count(0)
    show_moves(page, "right")
    say(page, text := "please turn left")
    assert logged(graph, text)["moves"] == ["left"]


def test_an_instruction_unasked_spends_no_query_and_outlasts_a_refused_one(graph, open_tab):
    page = start(open_tab())
    with frozen_simulator(graph):
        say(page, "turn left three times")
        page.fill("#words", text := "turn right three times")
        expect(page.locator("#reply")).to_contain_text("replace")
        page.click("#send")
        expect(page.locator("#words")).to_be_empty()
        expect(page.locator("#reply")).to_contain_text("replace")
        page.fill("#words", "thanks")
        page.click("#send")
        expect(page.locator("#notice")).not_to_be_empty()
        expect(page.locator("#option")).to_have_text("your words")
        expect(page.locator("#queries")).to_have_text(str(ALWAYS - 1))
    entry = logged(graph, text)
    assert (entry["question"], entry["moves"], entry["finished"]) == ("", ["right"] * 3, True)


def test_the_preview_warns_of_a_wall_and_of_too_many_steps(graph, open_tab):
    page = start(open_tab())
    page.fill("#words", "go forward five steps")
    expect(page.locator("#warning")).to_contain_text("in the way")
    page.fill("#words", "turn left")
    expect(page.locator("#outlook span")).to_have_text(["↰ left"])
    expect(page.locator("#warning")).to_be_empty()
    page.fill("#words", "turn left and go 15 steps")
    expect(page.locator("#outlook span")).to_have_text(["↰ left", "↑ forward × 15"])
    page.fill("#words", "turn left and go 30 steps")
    expect(page.locator("#warning")).to_contain_text("first 24")
    page.fill("#words", "it's in the kitchen")
    expect(page.locator("#hint")).to_contain_text("kitchen")
    expect(page.locator("#outlook span")).to_have_count(0)


def test_a_pause_holds_over_a_reload_and_is_not_a_stop(graph, open_tab):
    pace(graph, float(PATIENCE))
    page = start(open_tab(), budget=0)
    say(page, "stop")
    expect(page.locator("#status")).to_have_text("Paused.")
    page.reload()
    expect(page.locator("#pause")).to_have_text("Go on")
    for other in ("#resume", "#decline", "#stop-bar"):
        expect(page.locator(other)).to_be_hidden()
    page.fill("#words", "half a thought")
    page.click("#pause")
    expect(page.locator("#status")).to_have_text("Searching…")
    page.click("#pause")
    expect(page.locator("#pause-bar")).to_be_visible()
    expect(page.locator("#words")).to_have_value("half a thought")


def test_a_question_of_yes_or_no_has_buttons(graph, open_tab):
    """The test asks, as the agent's own choice of question depends on its weights."""
    pace(graph, float(PATIENCE))
    page, asker = start(open_tab(), budget=0), ActionClient(graph.client, Query, "query")
    graph.wait_until(asker.server_is_ready)
    page.fill("#words", "half a thought")
    for question, shown in (
        ("Which room is it in?", False),
        ("I heard it. Is it this clock?", True),
    ):
        asked = Call(asker, Query.Goal(question=question, seconds_to_answer=float(PATIENCE)))
        expect(page.locator("#question")).to_have_text(question)
        expect(page.locator("#yes")).to_be_visible(visible=shown)
    page.click("#no")
    expect(page.locator("#dialogue li").first).to_have_text("no")
    expect(page.locator("#words")).to_have_value("half a thought")
    asked.cancel()
    expect(page.locator("#question")).to_be_hidden()


def test_a_target_is_offered_or_typed_and_the_agent_may_refuse_it(graph, open_tab):
    page = open_tab()
    expect(page.locator("#targets option").nth(6)).to_have_text("washing machine")
    expect(page.locator("#start")).to_be_enabled()
    page.fill("#category", "smoke alarm")
    page.click("#start")
    expect(page.locator("#notice")).to_contain_text("choose `tagger`")
    page.fill("#category", "washing machine")
    expect(start(page).locator("#question")).to_contain_text("washing machine")
    say(page, "you have arrived")
    expect(page.locator("#ending")).to_have_text("Not the source")
    expect(page.locator("#thing")).to_contain_text("washing machine")
    assert "_" not in page.inner_text("body")


def test_the_outcome_has_its_picture_and_offers_the_same_house_or_a_new_one(graph, open_tab):
    page = start(open_tab())
    say(page, "you have arrived")
    expect(page.locator("#outcome")).to_be_visible()
    expect(page.locator("#found")).to_be_visible()
    expect(page.locator("#found")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#camera")).to_be_hidden()
    graph.wait_until(lambda: graph.episode == 1)
    start(page, button="#replay")
    expect(page.locator("#outcome")).to_be_hidden()
    graph.wait_until(lambda: graph.episode == 0)
    say(page, "turn left")
    expect(page.locator("#queries")).to_have_text(str(ALWAYS - 2))
    graph.wait_until(lambda: any(graph.pose))
    page.click("#cancel")
    expect(page.locator("#ending")).to_have_text("Cancelled")
    start(page, button="#replay")
    graph.wait_until(lambda: graph.search.searching and len(graph.search.path) == 1)
    assert not any(pose_of(graph.search.path[0])) and not math.isnan(graph.search.bearing)
    page.click("#cancel")
    start(page, button="#new-house")
    graph.wait_until(lambda: graph.episode == 1)


def test_a_silent_link_is_shown_and_a_stop_waits_for_it(graph, proxy, open_tab):
    page = open_tab(proxy.url)
    # The page's clock moves only when told, so that a busy machine changes nothing.
    page.clock.pause_at(time.time() + 3600)
    page.reload()
    start(page).fill("#words", "half a thought")
    proxy.cut = True
    assert proxy.has_dropped.wait(PATIENCE)
    page.clock.run_for(2900)
    assert page.locator("#link-bar").is_visible() and page.inner_text("#status") == "No connection."
    page.click("#stop")
    expect(page.locator("#stop-state")).to_contain_text("NOT delivered")
    expect(open_tab().locator("#question")).to_be_visible()
    proxy.cut = False
    page.clock.run_for(5000)
    expect(page.locator("#stop-state")).to_have_text("Stop is confirmed.")
    expect(page.locator("#ending")).to_have_text("Cancelled")
    expect(page.locator("#link-bar")).to_be_hidden()
    expect(page.locator("#words")).to_have_value("half a thought")


def test_cancel_ends_a_search_that_a_program_began_with_locate(graph, open_tab):
    page = open_tab()
    client = ActionClient(graph.client, Locate, "locate")
    graph.wait_until(client.server_is_ready)
    search = Call(client, Locate.Goal(budget=ALWAYS))
    expect(page.locator("#status")).to_contain_text("your answer")
    page.click("#cancel")
    graph.wait_until(lambda: search.done)
    assert search.status == GoalStatus.STATUS_CANCELED


@pytest.mark.slow
def test_if_wished_the_robot_stops_when_its_operator_is_gone(graph, proxy, open_tab):
    page = open_tab(proxy.url)
    start(page)
    graph.wait_until(lambda: graph.search.searching)
    page.check("#unattended")
    expect((second := open_tab()).locator("#unattended")).to_be_checked()
    second.close()
    proxy.cut = True
    graph.wait_until(lambda: not graph.search.searching)
    proxy.cut = False
    page.reload()
    expect(page.locator("#stop-state")).to_contain_text("No page answered for 3 s")
    expect(page.locator("#unattended")).to_be_checked()
    assert graph.set("console", stop_unattended=False)
    expect(page.locator("#unattended")).not_to_be_checked()


@pytest.mark.parametrize("control", ["#start", "#category"])
def test_the_first_question_gets_the_focus_though_it_precedes_the_searchs_state(open_tab, control):
    """The two reach the console by different routes, so in either order."""

    def withhold_search(link):
        def forward(message):
            link.send(json.dumps({k: v for k, v in json.loads(message).items() if k != "search"}))

        link.connect_to_server().on_message(forward)

    page = open_tab()
    page.route_web_socket(re.compile("/live"), withhold_search)
    page.reload()
    expect(page.locator("#start")).to_be_enabled()
    page.fill("#budget", str(ALWAYS))
    page.press(control, "Enter")
    expect(page.locator("#question")).to_be_visible()
    expect(page.locator("#start")).to_be_enabled()
    expect(page.locator("#words")).to_be_focused()


def test_a_new_question_leaves_the_focus_on_stop_and_a_double_click_sends_once(graph, open_tab):
    page = start(open_tab())
    expect(page.locator("#words")).to_be_focused()
    with frozen_simulator(graph):
        page.fill("#words", text := "make a left")
        page.dblclick("#send")
        expect(page.locator("#words")).to_be_empty()
        page.focus("#stop")
    expect(page.locator("#queries")).to_have_text(str(ALWAYS - 2))
    expect(page.locator("#question")).to_be_visible()
    expect(page.locator("#stop")).to_be_focused()
    expect(page.locator("#dialogue li", has_text=re.compile(f"^{text}$"))).to_have_count(1)
    # The second click comes when the next question is there.
    page.click("#decline")
    expect(page.locator("#queries")).to_have_text(str(ALWAYS - 3))
    page.dispatch_event("#decline", "click", {"detail": 2})
    say(page, "make a right")
    expect(page.locator("#dialogue li", has_text="There is no answer")).to_have_count(1)


def star_on_map(page):
    """Its middle in CSS pixels. In the first house it is higher than all else of its colour."""
    picture = Image.open(io.BytesIO(page.locator("#map").screenshot(scale="css"))).convert("RGB")
    pixels = np.argwhere((abs(np.array(picture, int) - STAR) < 40).all(axis=2))
    y, x = pixels[pixels[:, 0] < pixels[0, 0] + 12].mean(axis=0)
    return {"x": x, "y": y}


def test_on_a_phone_a_tap_on_the_map_says_where_it_is(graph, open_tab):
    page = open_tab(**PHONE, device_scale_factor=2)
    expect(start(page).locator("#truth")).to_be_visible()
    for part in ("#map", "#question", "#words", "#send", "#stop"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    page.tap("#map", position=star_on_map(page))
    expect(page.locator("#send")).to_have_text("It is here")
    expect(page.locator("#hint")).not_to_be_empty()
    expect(page.locator("#dialogue li")).to_have_count(1)
    page.tap("#send")
    expect(page.locator("#point")).to_be_hidden()

    def believed():
        place = graph.search.belief.position
        return math.dist((place.x, place.y), graph.source) < 2

    graph.wait_until(believed)
    page.locator("#options").scroll_into_view_if_needed()
    expect(page.locator("#stop")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_the_button_to_talk_gives_words_to_send(graph, microphone, open_tab):
    pytest.importorskip("piper", reason="needs the speech extra")
    voice = Synthesiser()
    soundfile.write(microphone, spoken := voice.speak("Turn left, then turn right."), voice.rate)
    page = start(open_tab(permissions=["microphone"]))
    graph.talking.clear()
    page.click("#talk")
    expect(page.locator("#talk")).to_have_text("Done")
    # The node repeats `talking` four times a second, so this is the speech and a second more.
    graph.wait_until(lambda: len(graph.talking) > 4 * (len(spoken) / voice.rate + 1))
    page.click("#talk")
    graph.wait_until(lambda: not graph.talking[-1])
    assert all(graph.talking[:-1])
    expect(page.locator("#outlook span")).to_have_text(["↰ left", "↱ right"])
    text = page.input_value("#words")
    page.click("#send")
    assert logged(graph, text)["moves"] == ["left", "right"]


@pytest.mark.slow
def test_a_recording_ends_by_itself_and_silence_gives_no_words(graph, microphone, open_tab):
    pytest.importorskip("ctranslate2", reason="needs the speech extra")
    soundfile.write(microphone, np.zeros(16_000), 16_000)
    page = open_tab(permissions=["microphone"])
    page.clock.install()
    page.reload()
    page.fill("#words", "half a thought")
    page.click("#talk")
    expect(page.locator("#talk")).to_have_text("Done")
    page.clock.fast_forward(15_000)
    expect(page.locator("#notice")).to_contain_text("No words")
    expect(page.locator("#words")).to_have_value("half a thought")
    graph.wait_until(lambda: graph.talking and not graph.talking[-1])


@pytest.mark.slow
def test_the_page_says_why_it_cannot_record(graph, open_tab):
    page = open_tab(permissions=[])
    page.click("#talk")
    expect(page.locator("#notice")).to_contain_text("not allowed")
    # As a page on plain http has it, from any host but localhost.
    page.evaluate("delete Navigator.prototype.mediaDevices")
    page.click("#talk")
    expect(page.locator("#notice")).to_contain_text("only to localhost or https")


@pytest.mark.slow
def test_every_tab_shows_that_the_base_is_stopped_whoever_stopped_it(graph, open_tab):
    first = open_tab()
    with base(graph):
        graph.call(Trigger, "stop")
        second = open_tab()
        for page in (first, second):
            expect(page.locator("#stop-state")).to_contain_text("The robot is stopped")
            expect(page.locator("#start")).to_be_disabled()
        second.click("#resume")
        expect(first.locator("#stop-bar")).to_be_hidden()
        start(first).click("#stop")
        first.reload()
        expect(first.locator("#resume")).to_be_visible()
        expect(second.locator("#ending")).to_have_text("Cancelled")
    expect(first.locator("#start")).to_be_enabled()
