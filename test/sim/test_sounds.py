import numpy as np
import pytest
import soundfile
from scipy import signal

from avlen_core.categories import SOUNDS_OF_OBJECT, category_of
from avlen_core.errors import UserError
from avlen_core.sim.sounds import HEARD_VARIANTS, UNHEARD_VARIANTS, RecordedSounds, synthesise
from avlen_core.types import SAMPLE_RATE

SOUNDS = [sound for sounds in SOUNDS_OF_OBJECT.values() for sound in sounds]


def write_tone(path, hertz, rate=44_100, channels=1):
    path.parent.mkdir(exist_ok=True)
    tone = 0.1 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate)
    soundfile.write(path, np.tile(tone[:, None], channels), rate)


def spectrum(clip):
    return 10 * np.log10(signal.welch(clip, nperseg=128)[1] + 1e-9)


@pytest.mark.parametrize("sound", SOUNDS)
def test_variants_differ_in_timbre_and_not_just_in_their_noise(sound):
    clips = [synthesise(sound, variant) for variant in (*HEARD_VARIANTS[:2], *UNHEARD_VARIANTS[:2])]
    for clip in clips:
        assert len(clip) >= SAMPLE_RATE and np.sqrt(np.mean(clip**2)) == pytest.approx(1, rel=0.01)
    # Two draws of one noise differ by about 0.3 dB in this measure.
    assert np.std([spectrum(clip) for clip in clips], axis=0).mean() > 0.8


def test_no_unheard_sound_is_trained_on():
    assert UNHEARD_VARIANTS and set(HEARD_VARIANTS).isdisjoint(UNHEARD_VARIANTS)


def test_recordings_are_read_as_people_keep_them(tmp_path, rng):
    write_tone(tmp_path / "Washing Machine" / "spin.WAV", 440, channels=2)
    write_tone(tmp_path / "dog" / "bark.flac", 880, rate=8_000)
    for clutter in ("dog/._bark.flac", "dog/notes.txt", "README.md"):
        (tmp_path / clutter).write_text("not audio")
    sounds = RecordedSounds(tmp_path)
    assert set(sounds.categories) == {"washing_machine", "pet"}
    for category, hertz in (("washing_machine", 440), ("pet", 880)):
        clip = sounds.draw(category, rng)
        assert len(clip) == SAMPLE_RATE and np.abs(np.fft.rfft(clip)).argmax() == hertz


def test_a_folder_of_recordings_names_what_is_wrong(tmp_path):
    with pytest.raises(UserError, match="no audio in category folders"):
        RecordedSounds(tmp_path)
    write_tone(tmp_path / "sinc" / "drip.wav", 440)
    with pytest.raises(UserError, match="did you mean 'sink'"):
        RecordedSounds(tmp_path)


def test_a_sounds_name_stands_for_its_object():
    assert {category_of(name) for name in ("Door", " doorbell ", "door-wood-knock")} == {"door"}
