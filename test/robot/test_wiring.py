import numpy as np
import pytest
import soundfile

from avlen_core.audio.wiring import SILENT, certain_wiring_fault, wiring_fault
from avlen_core.cli import main
from avlen_core.sim.house import empty_room
from avlen_core.sim.hrtf import microphones, model_head
from avlen_core.sim.sounds import SynthesisedSounds, synthesise
from avlen_core.sim.soundscape import heard_second
from avlen_core.types import Pose

HISS = 1e-4 * np.random.default_rng(0).standard_normal((2, 16_000))


def heard(clip, ears, source=(5.4, 1.6, 1.2)):
    response = empty_room(8).acoustics.impulse_response(source, Pose(4, 3), 1.25, ears)
    audio = heard_second(clip, 1, response)
    return 0.05 * audio / audio.std() + HISS


@pytest.fixture(scope="module")
def pair():
    return heard(synthesise("vacuum_cleaner", 80), microphones(0.12))


@pytest.mark.parametrize("spacing", [None, 0.02, 0.12, 0.4])
def test_no_sound_from_any_side_is_taken_for_a_fault(spacing, rng):
    sounds, ears = SynthesisedSounds(False), microphones(spacing) if spacing else model_head()
    for category in sounds.categories:
        for source in ((5, 3, 1.25), (4, 3.5, 1.25), (1, 1, 0.2)):
            audio = heard(sounds.draw(category, rng), ears, source)
            assert not wiring_fault(audio, spacing), (category, source)


@pytest.mark.parametrize(
    ("miswired", "said", "certain"),
    [
        (lambda x: 0 * x + 0.01, SILENT, True),
        (lambda x: x * [[1], [0]], "right channel is dead", True),
        (lambda x: x * [[0], [1]] + HISS, "left channel is dead", False),
        (lambda x: x[[0, 0]], "identical", True),
        (lambda x: x[[0, 0]] * [[1], [0.4]], "identical", True),
        (lambda x: x[[0, 0]] + HISS, "identical", False),
        (lambda x: x[[0, 0]] * [[1], [-1]], "inverted", True),
        (lambda x: x * [[1], [-1]], "inverted", False),
    ],
)
def test_each_way_to_miswire_a_pair_is_named(pair, miswired, said, certain):
    assert said in wiring_fault(miswired(pair), 0.12)
    assert bool(certain_wiring_fault(miswired(pair))) == certain


def test_listen_refuses_each_faulty_file_and_locates_the_others(pair, tmp_path, capsys):
    files = {"mono.mp3": pair[[0, 0]], "good.wav": pair, "dead.flac": pair * [[1], [0]]}
    for name, audio in files.items():
        soundfile.write(tmp_path / name, audio.T, 16_000)
    options = "--spacing", "0.12", "--hearing", "small"
    assert main(["listen", *(str(tmp_path / name) for name in files), *options]) == 2
    printed = capsys.readouterr()
    [located], [mono, dead] = printed.out.splitlines(), printed.err.splitlines()
    assert "good.wav" in located and "to the right" in located
    assert "mono.mp3: both channels are identical" in mono and "right channel is dead" in dead


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("noise", [3e-4, 0])
def test_a_clap_that_the_second_cuts_off_is_no_dead_channel(rng, direction, noise):
    audio = noise * rng.standard_normal((2, 16_000), "f4")
    audio[1, -9:] += 0.2 * rng.standard_normal(9, "f4")
    assert not wiring_fault(audio[:, ::direction], 0.2)
