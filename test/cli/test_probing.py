import numpy as np
import pytest
import soundfile
from scipy import signal

from avlen_core.sim.hrtf import ELEVATIONS, model_head
from avlen_core.sim.sounds import UNHEARD_VARIANTS, synthesise
from avlen_core.types import SAMPLE_RATE, SPEED_OF_SOUND


def at_a_head(degrees, sound="vacuum_cleaner"):
    """(samples, 2)"""
    pair = model_head().responses[len(ELEVATIONS) // 2, degrees % 360 // 3]
    return 0.03 * signal.fftconvolve(synthesise(sound, UNHEARD_VARIANTS[0])[None], pair).T


@pytest.fixture
def save(tmp_path):
    def write(samples, name="clip.wav", rate=SAMPLE_RATE, subtype=None):
        soundfile.write(tmp_path / name, samples, rate, subtype)
        return tmp_path / name

    return write


def test_listen_gives_each_file_its_bearing_with_left_positive(avlen, save, rng):
    angles = [60, 0, -30]
    # Without the microphones' own hiss, a sound from straight ahead is one channel twice.
    hiss = 5e-4 * rng.standard_normal(at_a_head(0).shape)
    files = [save(at_a_head(degrees) + hiss, f"{degrees}.wav") for degrees in angles]
    found = avlen("listen", "--hearing", "small", *files)
    assert [row["file"] for row in found] == list(map(str, files))
    assert [row["bearing_deg"] for row in found] == pytest.approx(angles, abs=12)
    assert all(row["audible"] and row["distance_m"] > 0 for row in found)
    assert {row["category"] for row in found} == {"vacuum"}


@pytest.mark.parametrize(("spacing", "samples"), [(0.1, 7), (0.2, 7), (0.2, -20)])
def test_one_delay_means_another_bearing_at_another_spacing(avlen, save, rng, spacing, samples):
    noise = 0.05 * rng.standard_normal(96_000)
    file = save(np.stack([noise, np.roll(noise, samples)], axis=1), rate=48_000)
    expected = np.degrees(np.arcsin(samples / 48_000 * SPEED_OF_SOUND / spacing))
    [found] = avlen("listen", file, "--spacing", spacing)
    assert found["bearing_deg"] == pytest.approx(expected, abs=8)


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "gain"),
    [
        ("a.flac", 44_100, "PCM_24", 1),
        ("a.wav", 48_000, "FLOAT", 1),
        ("ä b.ogg", 22_050, None, 1),
        ("flattened.ogg", 16_000, None, 1),
        ("loud.wav", 16_000, None, 6),
        ("quiet.wav", 16_000, None, 0.1),
    ],
)
def test_the_format_and_level_of_a_file_do_not_matter(avlen, save, name, rate, subtype, gain):
    samples = gain * signal.resample_poly(at_a_head(-45), rate, SAMPLE_RATE)
    [found] = avlen("listen", save(samples, name, rate, subtype))
    [plain] = avlen("listen", save(at_a_head(-45)))
    assert plain["bearing_deg"] == pytest.approx(-45, abs=12)
    assert found["bearing_deg"] == pytest.approx(plain["bearing_deg"], abs=5)


@pytest.mark.parametrize("level", [0, 1e-4])
def test_silence_and_faint_hiss_are_not_audible(avlen, save, rng, level):
    [found] = avlen("listen", save(level * rng.standard_normal((20_000, 2))))
    assert not found["audible"] and found["bearing_deg"] is None


def test_listen_names_what_is_wrong_with_a_file(refusal, save, tmp_path):
    (tmp_path / "text.wav").write_text("not audio")
    assert "is mono" in refusal("listen", save(at_a_head(0)[:, 0]))
    assert "holds no samples" in refusal("listen", save(np.zeros((0, 2))))
    assert "NaN" in refusal("listen", save(np.full((9, 2), np.nan), subtype="FLOAT"))
    assert "limit of 600 s" in refusal("listen", save(np.zeros((601 * 100, 2)), rate=100))
    assert "is not WAV" in refusal("listen", tmp_path / "text.wav")
    assert "no such file" in refusal("listen", tmp_path / "absent.wav")
    assert "from 0.02 to 0.4" in refusal("listen", "clip.wav", "--spacing", 15)


def test_follow_keeps_order_sides_and_counts(avlen):
    expected = {
        "turn left": ["left"],
        "Turn RIGHT!": ["right"],
        "turn right, then go forward two steps": ["right", "forward", "forward"],
        "go forward two steps, then turn right": ["forward", "forward", "right"],
        "take one step and stop": ["forward", "stop"],
        "go to the sofa": [],
        "what a lovely day": [],
        "": [],
    }
    rows = avlen("follow", *expected)
    assert {row["instruction"]: row["actions"] for row in rows} == expected


def test_follow_refuses_a_text_past_the_limit(refusal):
    assert "300 characters" in refusal("follow", "left " * 100)


@pytest.mark.parametrize("rumble", [0, 0.95])
@pytest.mark.parametrize("level", [1e-3, 3e-2])
def test_a_rooms_steady_hiss_is_not_audible_at_any_level(avlen, save, rng, level, rumble):
    hiss = signal.lfilter([1], [1, -rumble], rng.standard_normal((2, 50_000))).T
    assert not avlen("listen", save(level * hiss / hiss.std()))[0]["audible"]
