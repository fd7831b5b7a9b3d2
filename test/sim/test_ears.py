import h5py
import numpy as np
import pytest
from scipy import signal

from avlen_core.errors import UserError
from avlen_core.sim.hrtf import ELEVATIONS, HEAD_RADIUS, microphones, model_head, read_sofa
from avlen_core.types import SAMPLE_RATE, SPEED_OF_SOUND


def level_responses(hrtf, degrees):
    return hrtf.responses[len(ELEVATIONS) // 2, degrees % 360 // 3]


def left_leads_by(pair):
    """Seconds, from the peak of the cross-correlation."""
    left, right = signal.resample_poly(pair, 32, 1, axis=1)
    return (signal.correlate(right, left).argmax() - len(left) + 1) / (32 * SAMPLE_RATE)


def spectra(pair, hertz):
    return signal.freqz(pair.T[..., None], worN=[hertz], fs=SAMPLE_RATE)[1][:, 0]


def left_louder_by(pair, hertz):
    left, right = np.abs(spectra(pair, hertz))
    return 20 * np.log10(left / right)


@pytest.mark.parametrize("degrees", [0, 30, 90, 150, -60])
@pytest.mark.parametrize("spacing", [0.05, 0.2])
def test_microphones_differ_by_the_path_and_not_in_level(spacing, degrees):
    pair = level_responses(microphones(spacing), degrees)
    expected = spacing * np.sin(np.radians(degrees)) / SPEED_OF_SOUND
    assert left_leads_by(pair) == pytest.approx(expected, abs=4e-6)
    assert left_louder_by(pair, 3000) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("degrees", [15, 45, 75, -45])
def test_the_heads_delay_follows_kuhn_below_and_woodworth_above(degrees):
    pair, angle = level_responses(model_head(ear_deg=90, pinna_db=0), degrees), np.radians(degrees)
    left, right = spectra(pair, 250)
    low = np.angle(left / right) / (2 * np.pi * 250)
    assert low == pytest.approx(3 * HEAD_RADIUS * np.sin(angle) / SPEED_OF_SOUND, rel=0.06)
    high = signal.sosfilt(signal.butter(4, 2500, "high", fs=SAMPLE_RATE, output="sos"), pair)
    woodworth = HEAD_RADIUS * (angle + np.sin(angle)) / SPEED_OF_SOUND
    assert left_leads_by(high) == pytest.approx(woodworth, rel=0.12)


def test_a_sphere_doubles_short_waves_at_the_near_ear_and_lets_long_ones_pass():
    pair = level_responses(model_head(ear_deg=90, pinna_db=0), 90)
    assert 20 * np.log10(np.abs(spectra(pair, 6000)[0])) == pytest.approx(6, abs=0.5)
    assert left_louder_by(pair, 250) == pytest.approx(0, abs=1)


def test_the_head_is_symmetric_and_shades_the_far_ear():
    left, right, ahead = (level_responses(model_head(), degrees) for degrees in (60, -60, 0))
    assert left == pytest.approx(right[::-1], abs=1e-5)
    assert left_louder_by(left, 4000) > 8
    assert left_louder_by(ahead, 4000) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("kind", ["spherical", "cartesian"])
@pytest.mark.parametrize("delay_field", [False, True])
def test_a_sofa_file_keeps_its_sides_delays_and_levels(tmp_path, kind, delay_field):
    degrees = np.arange(0, 360, 15)
    side = np.sin(np.radians(degrees))
    delays = np.round(30 + np.outer(side, [-12, 12])).astype(int)
    responses = np.zeros((len(degrees), 2, 128))
    gains = 2 ** np.outer(side, [0.5, -0.5])
    np.put_along_axis(responses, delays[..., None] * (not delay_field), gains[..., None], 2)
    polar = np.stack([degrees, 0 * degrees, 1 + 0 * degrees], axis=1)
    cartesian = np.stack([np.cos(np.radians(degrees)), side, 0 * side], axis=1)
    with h5py.File(tmp_path / "head.sofa", "w") as file:
        file["Data.IR"], file["Data.SamplingRate"] = responses, [48_000.0]
        file["Data.Delay"] = delays if delay_field else np.zeros((1, 2))
        file["SourcePosition"] = polar if kind == "spherical" else cartesian
        file["SourcePosition"].attrs["Type"] = kind
    pair = level_responses(read_sofa(tmp_path / "head.sofa"), 90)
    assert left_leads_by(pair) == pytest.approx(24 / 48_000, abs=5e-6)
    assert left_louder_by(pair, 2000) == pytest.approx(6.02, abs=0.1)


def test_another_file_is_not_taken_for_sofa(tmp_path):
    (tmp_path / "head.sofa").write_text("not HDF5")
    with pytest.raises(UserError, match="head.sofa is not a SOFA file"):
        read_sofa(tmp_path / "head.sofa")
