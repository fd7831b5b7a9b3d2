"""The console in headless Chromium, with the real agent and simulator behind it."""

import json
import math
import shutil
import subprocess
import urllib.error
import urllib.request

import pytest
from graph import PATIENCE, Graph
from nav_msgs.msg import Odometry
from playwright.sync_api import expect, sync_playwright

from avlen_core.errors import UserError
from avlen_core.robot.geometry import pose_of
from avlen_ros.console.address import TOKEN_VARIABLE, console_address, token_for
from avlen_ros.console.server import ConsoleServer

# With this budget the random trigger asks at every third step, from the first.
ALWAYS = 17
MARKUP = '<img src=x onerror="document.title=1"> **hello** {1+1}'
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def graph(ros, browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("console") / "log.jsonl"
    graph = Graph(seed=11, trigger="random", oracle="operator", console="0", log=str(log))
    graph.log = log
    graph.url = graph.start("console", stdout=subprocess.PIPE).stdout.readline().split()[-1]
    graph.client.create_subscription(
        Odometry, "odom", lambda x: setattr(graph, "pose", pose_of(x.pose.pose)), 1
    )
    graph.pose = None
    graph.wait_until(lambda: graph.pose)
    yield graph
    graph.close()


@pytest.fixture
def open_tab(graph, browser):
    """After the test: nothing was loaded from elsewhere, and no script failed."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(1000 * PATIENCE)
    context.on("request", lambda x: x.url.startswith((graph.url, "data:")) or faults.append(x.url))
    context.on("weberror", lambda x: faults.append(x.error))

    def open_page():
        page = context.new_page()
        page.goto(graph.url)
        return page

    yield open_page
    page = context.pages[0]
    page.click("#stop")
    expect(page.locator("#status")).to_contain_text("Search ended")
    context.close()
    assert not faults


def start(page, budget=ALWAYS):
    expect(page.locator("#start")).to_be_enabled()
    page.fill("#budget", str(budget))
    page.click("#start")
    expect(page.locator("#status")).to_contain_text("your answer" if budget else "Searching")
    return page


def logged(graph, answer):
    def entries():
        lines = graph.log.read_text().splitlines() if graph.log.exists() else []
        return [entry for entry in map(json.loads, lines) if entry["answer"] == answer]

    graph.wait_until(entries)
    return entries()[0]


def test_from_the_question_to_the_robots_move(graph, open_tab):
    page = start(open_tab())
    page.reload()
    expect(page.locator("#question")).to_contain_text("Which way should I go?")
    expect(page.locator("#left")).to_contain_text("s left")
    expect(page.locator("#queries")).to_have_text(str(ALWAYS - 1))
    page.fill("#words", text := "Hang a right, then turn around")
    expect(page.locator("#outlook span")).to_have_text(["↱ right", "↰ left", "↰ left"])
    for picture in ("camera", "spectrogram"):
        expect(page.locator(f"#{picture}")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#truth")).to_be_visible()
    page.press("#words", "Enter")
    graph.wait_until(lambda: math.isclose(graph.pose.yaw, math.pi / 2, abs_tol=1e-3))
    entry = logged(graph, text)
    assert entry["moves"] == ["right", "left", "left"] and "Which way" in entry["question"]
    expect(page.locator("#dialogue li").nth(1)).to_have_text(text)
    expect(page.locator("#words")).to_be_empty()


def test_of_two_tabs_the_first_answer_wins(graph, open_tab):
    first, second = start(open_tab()), open_tab()
    expect(second.locator("#question")).to_be_visible()
    assert graph.set("sim_bridge", step_seconds=2.0)
    second.fill("#words", "turn right twice")
    first.fill("#words", "turn left and go three steps")
    first.click("#send")
    expect(second.locator("#question")).to_be_hidden()
    second.click("#send")
    expect(second.locator("#notice")).to_contain_text("Too late")
    expect(second.locator("#words")).to_have_value("turn right twice")
    assert logged(graph, "turn left and go three steps")["moves"][0] == "left"
    assert graph.set("sim_bridge", step_seconds=0.4)
    assert "twice" not in graph.log.read_text()


def test_text_stays_text_and_the_robot_says_that_it_goes_on(graph, open_tab):
    page = start(open_tab())
    page.fill("#words", "x" * 301)
    expect(page.locator("#outlook")).to_contain_text("too long")
    expect(page.locator("#send")).to_be_disabled()
    page.fill("#words", MARKUP)
    expect(page.locator("#outlook")).to_contain_text("no direction")
    page.click("#send")
    lines = page.locator("#dialogue li")
    expect(lines.nth(1)).to_have_text(MARKUP)
    expect(lines.nth(2)).to_contain_text("I will go on by myself")
    assert not page.locator("#dialogue img").count()
    page.click("#decline")
    expect(lines.nth(4)).to_contain_text("There is no answer")


def test_an_instruction_unasked_spends_no_query(graph, open_tab):
    page = start(open_tab(), budget=0)
    page.fill("#words", text := "turn right three times")
    expect(page.locator("#outlook span")).to_have_count(3)
    page.click("#send")
    expect(page.locator("#option")).to_have_text("your words")
    entry = logged(graph, text)
    assert (entry["question"], entry["moves"]) == ("", ["right"] * 3)
    expect(page.locator("#queries")).to_have_text("0")
    page.click("#cancel")
    expect(page.locator("#status")).to_contain_text("cancelled")


def test_moves_that_are_shown_answer_the_question_and_are_logged(graph, open_tab):
    page = start(open_tab())
    page.fill("#words", "hard to port")
    page.click("#correct summary")
    for move in ("left", "forward", "", "right"):
        page.click(f'#correct [value="{move}"]')
    expect(page.locator("#outlook span")).to_have_text(["↰ left", "↱ right"])
    page.click("#send")
    entry = logged(graph, "hard to port")
    assert entry["moves"] == ["left", "right"] and entry["finished"] and entry["question"]


def test_a_target_is_offered_or_typed_and_the_agent_may_refuse_it(graph, open_tab):
    page = open_tab()
    expect(page.locator("#targets option").nth(6)).to_have_text("washing machine")
    expect(page.locator("#start")).to_be_enabled()
    page.fill("#category", "smoke alarm")
    page.click("#start")
    expect(page.locator("#notice")).to_contain_text("choose `tagger`")
    page.fill("#category", "washing machine")
    expect(start(page).locator("#question")).to_contain_text("washing machine")


def status(url, **headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(url, headers=headers)) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def test_another_site_cannot_use_the_console():
    url = ConsoleServer("127.0.0.1", 0, "").url
    assert status(url) == 200
    assert status(f"{url}live", Origin="http://example.org") == 403
    assert status(url, Host="example.org") == 403


def test_a_token_guards_the_page_and_its_socket():
    url = ConsoleServer("127.0.0.1", 0, "a long token/é").url
    bare = url.split("?")[0]
    assert status(url) == 200
    assert [status(bare + x) for x in ("", "?token=wrong", "live")] == [403] * 3


def test_any_address_but_loopback_has_a_token():
    assert console_address("") == ("127.0.0.1", 8765) and console_address("[::1]:1") == ("::1", 1)
    assert not any(token_for(host, {}) for host in ("127.0.0.1", "localhost", "::1"))
    assert all(len(token_for(host, {})) > 20 for host in ("0.0.0.0", "::", "robot.local"))
    with pytest.raises(UserError, match="at least 12"):
        token_for("0.0.0.0", {TOKEN_VARIABLE: "1234"})


def test_a_port_in_use_is_named():
    host, port = console_address(ConsoleServer("127.0.0.1", 0, "").url)
    with pytest.raises(UserError, match=f"cannot listen on {host}:{port}"):
        ConsoleServer(host, port, "")
