"""Drawing an episode, one picture a step."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle
from scipy import signal

from avlen_core.agent import Option
from avlen_core.evaluation.transcript import verdict
from avlen_core.evaluation.trial import Turn, record_of
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import Episode
from avlen_core.terminal import printable
from avlen_core.types import SAMPLE_RATE, Array, Pose

_PAPER, _INK, _FAINT, _FURNITURE = "#14171c", "#e8eaed", "#9aa3ad", "#39414d"
_GOAL, _BELIEF = "#5fd38d", "#ff6b9d"
_OPTIONS = {Option.AUDIO_GOAL: "#58a6ff", Option.LANGUAGE: "#ffb347"}
_PICTURE_SIDE = 272
_DIALOGUE_LINES = 7
_PAUSE_AT_QUESTION, _PAUSE_AT_END = 6, 9


def draw_episode(episode: Episode, turns: Sequence[Turn]) -> Iterator[Array]:
    """(H, W, 3) pictures. The episode is replayed from the moves, which repeats it exactly."""
    environment, board = Environment(episode), _Board(episode)
    for turn in turns:
        picture = board.draw(environment, turn)
        yield from [picture] * (_PAUSE_AT_QUESTION if turn.question else 1)
        before = environment.pose
        environment.step(turn.action)
        board.add_path(before, environment.pose, turn.option)
    if turns:
        board.say(
            verdict(record_of(0, environment, turns)),
            _GOAL if environment.outcome.success else _BELIEF,
        )
        yield from [board.draw(environment, turns[-1]._replace(question=""))] * _PAUSE_AT_END


class _Board:
    def __init__(self, episode: Episode) -> None:
        self._figure = figure = Figure((11.2, 6.4), 100, facecolor=_PAPER)
        self._canvas = FigureCanvasAgg(figure)
        blank = np.zeros((2, 2))
        self._colour = self._panel(0.015, 0.52, 0.24, 0.42, "Camera").imshow(blank)
        depth = self._panel(0.265, 0.52, 0.24, 0.42, "Depth")
        self._depth = depth.imshow(blank, "magma_r", vmin=0, vmax=8)
        self._ears = [
            self._panel(x, 0.3, 0.24, 0.165, name).imshow(
                blank, "viridis", vmin=-125, vmax=-65, aspect="auto", origin="lower"
            )
            for x, name in ((0.015, "Left ear"), (0.265, "Right ear"))
        ]
        self._lines = [
            figure.text(0.015, 0.25 - 0.037 * row, "", size=11, parse_math=False)
            for row in range(_DIALOGUE_LINES)
        ]
        self._said: list[tuple[str, str]] = []
        self._status = figure.text(0.53, 0.955, "", color=_INK, size=11)
        house = self._panel(0.53, 0.08, 0.455, 0.85, "")
        _draw_house(house, episode)
        self._belief = house.scatter([], [], 110, marker="s", linewidths=0, zorder=3)
        [self._estimate] = house.plot([], [], "x", color=_BELIEF, ms=9, mew=2.5, zorder=7)
        self._path = LineCollection([], linewidths=3, capstyle="round", zorder=4)
        self._path_colours: list[str] = []
        house.add_collection(self._path)
        self._robot = Polygon(np.zeros((3, 2)), facecolor=_INK, edgecolor=_PAPER, zorder=6)
        house.add_patch(self._robot)
        key = [
            Line2D([], [], color=_OPTIONS[Option.AUDIO_GOAL], lw=3, label="own search"),
            Line2D([], [], color=_OPTIONS[Option.LANGUAGE], lw=3, label="following words"),
            Line2D([], [], color=_BELIEF, marker="x", mew=2.5, ls="", label="goal estimate"),
            Line2D([], [], color=_GOAL, marker="*", ms=12, ls="", label="sound"),
        ]
        figure.legend(
            handles=key,
            loc=(0.53, 0.015),
            ncols=4,
            frameon=False,
            labelcolor=_FAINT,
            columnspacing=1.2,
            handlelength=1.2,
        )

    def say(self, text: str, colour: str) -> None:
        self._said += [(line, colour) for line in textwrap.wrap(printable(text), 66)]

    def add_path(self, start: Pose, end: Pose, option: Option) -> None:
        self._path.set_segments([*self._path.get_segments(), [start[:2], end[:2]]])
        self._path_colours.append(_OPTIONS[option])
        self._path.set_color(self._path_colours)

    def draw(self, environment: Environment, turn: Turn) -> Array:
        episode, pose, belief = environment.episode, environment.pose, turn.belief
        camera = episode.conditions.camera.resized(_PICTURE_SIDE, _PICTURE_SIDE)
        frame = episode.scene.sight.render(pose, camera)
        self._colour.set_data(frame.colour)
        self._depth.set_data(frame.depth)
        power = signal.spectrogram(environment.observation.audio, SAMPLE_RATE, "hann", 256, 128)[2]
        for image, ear in zip(self._ears, power, strict=True):
            image.set_data(10 * np.log10(ear + 1e-20))
        # The odometry frame is the start's.
        places = np.stack(episode.scene.graph.pose(episode.start).to_world(*belief.places.T), 1)
        self._belief.set_offsets(places)
        self._belief.set_facecolor(
            [(*to_rgb(_BELIEF), min(2 * c, 0.5) ** 0.6) for c in belief.chances]
        )
        self._estimate.set_data(*places[:1].T)
        nose = np.array([0.55, -0.3, -0.3]), np.array([0, 0.33, -0.33])
        self._robot.set_xy(np.stack(pose.to_world(*nose), 1))
        sounding = environment.steps < episode.sources[0].seconds
        self._status.set_text(
            f"Step {environment.steps}   ·   {'sounding' if sounding else 'silent'}   ·   "
            f"believes: {belief.category.replace('_', ' ')} ({belief.category_chance:.0%})"
        )
        if turn.question:
            self.say(f"Robot: {turn.question}", _INK)
            self.say(f"Oracle: {turn.answer or '(no answer)'}", _OPTIONS[Option.LANGUAGE])
        for line, (text, colour) in zip(self._lines, self._said[-_DIALOGUE_LINES:], strict=False):
            line.set(text=text, color=colour)
        self._canvas.draw()
        return np.array(self._canvas.buffer_rgba())[..., :3]

    def _panel(self, x: float, y: float, width: float, height: float, title: str) -> Axes:
        axes = self._figure.add_axes((x, y, width, height))
        axes.set_axis_off()
        axes.set_title(title, loc="left", color=_FAINT, size=11)
        return axes


def _draw_house(axes: Axes, episode: Episode) -> None:
    scene = episode.scene
    boxes = [(item.footprint, _FURNITURE) for item in scene.landmarks if item.category != "doorway"]
    boxes += [(wall, _FAINT) for wall in scene.walls] + [(episode.goal.footprint, "#2f6b4a")]
    for (x0, y0, x1, y1), colour in boxes:
        axes.add_artist(Rectangle((x0, y0), x1 - x0, y1 - y0, facecolor=colour, linewidth=0))
    for source, colour in zip(episode.sources, (_GOAL, _FAINT), strict=False):
        axes.plot(*source.position[:2], "*", color=colour, ms=15, zorder=5)
    (x0, y0), (x1, y1) = scene.walls[:, :2].min(axis=0) - 0.3, scene.walls[:, 2:].max(axis=0) + 0.3
    axes.set(xlim=(x0, x1), ylim=(y0, y1), aspect="equal")
