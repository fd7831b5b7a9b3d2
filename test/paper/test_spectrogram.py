import librosa
import numpy as np
import pytest

from avlen_core.agent.paper.preprocessing import Preprocessor
from avlen_core.agent.paper.sizes import InputSizes
from avlen_core.audio.spectrogram import spectrogram
from avlen_core.types import Action, Frame, Observation, Pose


@pytest.mark.parametrize(("rate", "frames"), [(16_000, 26), (44_100, 69)])
def test_it_is_librosas_stft_in_blocks_of_four(rng, rate, frames):
    tone = np.sin(np.arange(rate) * 0.3)
    audio = np.stack([tone, 0.1 * tone]) + rng.normal(0, 0.2, (2, rate))
    stft = librosa.stft(audio, n_fft=512, hop_length=160, win_length=400, pad_mode="reflect")
    expected = np.zeros((65, frames, 2))
    for row, column, ear in np.ndindex(expected.shape):
        block = stft[ear, 4 * row : 4 * row + 4, 4 * column : 4 * column + 4]
        expected[row, column, ear] = np.log1p(np.abs(block).sum() / 16)
    assert spectrogram(audio) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("level_db", "audible"), [(-75, False), (-68, True)])
def test_the_noise_floor_becomes_exact_silence(rng, level_db, audible):
    audio = rng.normal(0, 10 ** (level_db / 20), (2, 16_000))
    assert Preprocessor(InputSizes()).of_sound(audio, None)["spectrogram"].any() == audible


def test_pictures_are_averaged_down_and_scaled():
    colour, depth = np.zeros((128, 128, 3), "u1"), np.full((128, 128), 5, "f4")
    colour[::2, :, 0], depth[:2, :2], depth[-2:, -2:] = 255, 40, np.nan
    observation = Observation(Frame(colour, depth), np.zeros((2, 16_000), "f4"), Pose())
    sensed = Preprocessor(InputSizes())(observation, Action.LEFT, None)
    assert sensed["picture"].shape == (4, 64, 64) and sensed["previous"].tolist() == [0, 0, 1, 0]
    assert sensed["picture"][:, 9, 9].tolist() == [0.5, 0, 0, 0.5]
    assert sensed["picture"][3, [0, -1], [0, -1]].tolist() == [1, 0]
