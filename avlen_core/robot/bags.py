"""Reading and writing rosbag2 recordings, without ROS."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from avlen_core.errors import UserError
from avlen_core.files import make_folder

_OURS = {
    "avlen_ros/msg/BinauralAudio": (
        "std_msgs/Header header, uint32 sample_rate, float32[] left, float32[] right"
    )
}
# Humble's SQLite bags hold no definitions, and two packages share the name audio_common_msgs.
_ROS_DRIVERS = {
    "audio_common_msgs/msg/AudioData": "uint8[] data",
    "audio_common_msgs/msg/AudioDataStamped": "std_msgs/Header header, AudioData audio",
    "audio_common_msgs/msg/AudioInfo": (
        "uint8 channels, uint32 sample_rate, string sample_format, uint32 bitrate, "
        "string coding_format"
    ),
}
_MGONZS13 = {
    "audio_common_msgs/msg/AudioStamped": "std_msgs/Header header, Audio audio",
    "audio_common_msgs/msg/Audio": "AudioData audio_data, AudioInfo info",
    "audio_common_msgs/msg/AudioData": (
        "float32[] float32_data, int32[] int32_data, int16[] int16_data, int8[] int8_data, "
        "uint8[] uint8_data"
    ),
    "audio_common_msgs/msg/AudioInfo": "int32 format, int32 channels, int32 rate, int32 chunk",
}
_FOREVER = QosTime(0, 0)
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _FOREVER,
    _FOREVER,
    QosLiveliness.AUTOMATIC,
    _FOREVER,
    False,
)


@cache
def known_types(mgonzs13: bool = False) -> Typestore:
    """ROS's own, ours, and those of one of the two audio_common packages."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, fields in (_OURS | (_MGONZS13 if mgonzs13 else _ROS_DRIVERS)).items():
        store.register(get_types_from_msg(fields.replace(", ", "\n"), name))
    return store


class Bag:
    """A rosbag2 folder, or its one MCAP or SQLite file."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise UserError(f"{path}: no such bag")
        self.path = path
        with self._open(known_types()) as reader:
            self.types = {c.topic: c.msgtype for c in reader.connections if c.msgcount}
            """Of each topic that has messages."""
            self.seconds = reader.duration / 1e9

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        """Each message's topic, the nanoseconds at which it was recorded, and the message."""
        mgonzs13 = "audio_common_msgs/msg/AudioStamped" in self.types.values()
        with self._open(known_types(mgonzs13)) as reader:
            wanted = [c for c in reader.connections if c.topic in topics]
            for connection, time, data in reader.messages(wanted) if wanted else ():
                yield connection.topic, time, reader.deserialize(data, connection.msgtype)

    @contextmanager
    def _open(self, types: Typestore) -> Iterator[AnyReader]:
        try:
            with AnyReader([self.path], default_typestore=types) as reader:
                yield reader
        except Exception as error:
            # A damaged file raises anything, from SQLite, the decompressors or the parser.
            cause = " ".join(str(error).split()) or type(error).__name__
            raise UserError(f"{self.path} is not a whole rosbag2: {cause}") from None


class BagWriter:
    """Writes MCAP. A message with the time of its topic's last is a repeat, and is left out."""

    def __init__(self, folder: Path) -> None:
        check_new_bag(folder)
        self._writer = Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.open()
        self.paused = False
        self._connections: dict[str, Any] = {}
        self._last_times: dict[str, int] = {}

    def write(self, topic: str, kind: str, time: int, data: bytes, latched: bool = False) -> None:
        """`data` is a serialised message, and `time` is in nanoseconds."""
        if self.paused:
            return
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                topic,
                kind,
                typestore=known_types(),
                offered_qos_profiles=[_LATCHED] if latched else [],
            )
        if self._last_times.get(topic) != time:
            self._writer.write(self._connections[topic], time, data)
            self._last_times[topic] = time

    def close(self) -> None:
        self._writer.close()


def check_new_bag(folder: Path) -> None:
    if folder.exists():
        raise UserError(f"{folder} exists: a bag needs a new folder")
    make_folder(folder.parent)
