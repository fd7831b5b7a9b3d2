"""Recording two channels of a sound card, through PortAudio."""

from __future__ import annotations

from collections import deque

import numpy as np

from avlen_core.errors import UserError
from avlen_core.robot.config import AudioConfig
from avlen_core.types import Array

_BLOCKS_A_SECOND = 20


class Capture:
    def __init__(self, settings: AudioConfig) -> None:
        try:
            import sounddevice
        except OSError:
            raise UserError("capturing sound needs PortAudio: apt install libportaudio2") from None
        name, self._pair = settings.microphone, [settings.left_channel, settings.right_channel]
        device = None if name in ("", "default") else int(name) if name.isdecimal() else name
        self._blocks: deque[Array] = deque(maxlen=_BLOCKS_A_SECOND + 1)
        self._fresh = False
        try:
            card = sounddevice.query_devices(device, "input")
            if (channels := card["max_input_channels"]) <= max(self._pair):
                has = "is mono" if channels == 1 else f"has {channels} channels"
                raise ValueError(f"it {has}, which left_channel and right_channel do not fit")
            self.rate = round(card["default_samplerate"])
            self._stream = sounddevice.InputStream(
                self.rate,
                self.rate // _BLOCKS_A_SECOND,
                device,
                max(self._pair) + 1,
                "float32",
                callback=self._take,
            )
            self._stream.start()
        except (ValueError, OverflowError, sounddevice.PortAudioError) as error:
            cards = [x["name"] for x in sounddevice.query_devices() if x["max_input_channels"] > 1]
            choice = f"Set microphone to one of {cards}" if cards else "No stereo input was found"
            cause = " ".join(str(error).split())
            raise UserError(f"cannot record from microphone {name!r}: {cause}. {choice}") from None

    @property
    def running(self) -> bool:
        return bool(self._stream.active)

    def last_second(self) -> Array | None:
        """(2, rate) left first. None if there is not yet a second, or nothing new."""
        if not self._fresh or len(self._blocks) <= _BLOCKS_A_SECOND:
            return None
        self._fresh = False
        return np.concatenate(self._blocks.copy())[-self.rate :].T

    def close(self) -> None:
        self._stream.close()

    def _take(self, block: Array, *_: object) -> None:
        # Indexing copies, and PortAudio reuses the block.
        self._blocks.append(block[:, self._pair])
        self._fresh = True
