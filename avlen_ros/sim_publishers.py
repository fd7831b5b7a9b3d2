"""What the simulated robot publishes: its sensors, its frames and the clock, and the truth."""

from __future__ import annotations

from array import array

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PointStamped, Quaternion, Transform, TransformStamped, Vector3
from nav_msgs.msg import MapMetaData, OccupancyGrid, Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from avlen_core.sim.episodes import Episode
from avlen_core.types import Camera, Observation, Pose
from avlen_ros import conversions, topics
from avlen_ros.interfaces import provide_tf2_msgs
from avlen_ros.msg import BinauralAudio

ODOM, BASE, OPTICAL, EARS = "odom", "base_link", "camera_optical_frame", "ears_link"
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_MAP_RESOLUTION = 0.05


class SimPublishers:
    def __init__(self, node: Node) -> None:
        provide_tf2_msgs()
        from tf2_msgs.msg import TFMessage

        self._tf_message = TFMessage
        self._clock = node.create_publisher(Clock, "/clock", 10)
        self._tf = node.create_publisher(TFMessage, "tf", 10)
        self._static_tf = node.create_publisher(TFMessage, "tf_static", _LATCHED)
        self._colour = node.create_publisher(Image, topics.COLOUR, 2)
        self._depth = node.create_publisher(Image, topics.DEPTH, 2)
        self._info = node.create_publisher(CameraInfo, topics.CAMERA_INFO, 2)
        self._audio = node.create_publisher(BinauralAudio, topics.AUDIO, 2)
        self._odometry = node.create_publisher(Odometry, topics.ODOMETRY, 10)
        self._map = node.create_publisher(OccupancyGrid, topics.TRUE_MAP, _LATCHED)
        self._goal = node.create_publisher(PointStamped, topics.TRUE_GOAL, _LATCHED)

    def publish_observation(self, observation: Observation, camera: Camera, stamp: Time) -> None:
        optical, odom = Header(stamp=stamp, frame_id=OPTICAL), Header(stamp=stamp, frame_id=ODOM)
        odometry = Odometry(header=odom, child_frame_id=BASE)
        pose = odometry.pose.pose = conversions.pose_message(observation.odometry)
        place = Vector3(x=pose.position.x, y=pose.position.y)
        self._clock.publish(Clock(clock=stamp))
        self._tf.publish(self._tf_message(transforms=[_link(odom, BASE, place, pose.orientation)]))
        self._odometry.publish(odometry)
        self._info.publish(conversions.camera_info_message(camera, optical))
        self._colour.publish(conversions.image_message(observation.frame.colour, optical))
        self._depth.publish(conversions.image_message(observation.frame.depth, optical))
        self._audio.publish(
            conversions.audio_message(observation.audio, Header(stamp=stamp, frame_id=EARS))
        )

    def publish_episode(self, episode: Episode, stamp: Time) -> None:
        """The sensors' mounting, and the house and the source in the odometry frame."""
        camera, base = episode.conditions.camera, Header(stamp=stamp, frame_id=BASE)
        up = Vector3(z=float(camera.mount_height))
        # An optical frame has z ahead, x to the right and y down.
        optical = Rotation.from_euler("xyz", [-np.pi / 2 - camera.pitch, 0, -np.pi / 2])
        links = [
            _link(base, OPTICAL, up, conversions.quaternion_message(optical)),
            _link(base, EARS, up, Quaternion(w=1.0)),
        ]
        self._static_tf.publish(self._tf_message(transforms=links))
        odom, start = Header(stamp=stamp, frame_id=ODOM), episode.scene.graph.pose(episode.start)
        x, y, z = episode.goal.position
        source = conversions.point_message([*start.to_local(x, y), z])
        self._goal.publish(PointStamped(header=odom, point=source))
        self._map.publish(_house_map(episode, start, odom))


def _link(parent: Header, child: str, place: Vector3, turn: Quaternion) -> TransformStamped:
    transform = Transform(translation=place, rotation=turn)
    return TransformStamped(header=parent, child_frame_id=child, transform=transform)


def _house_map(episode: Episode, start: Pose, header: Header) -> OccupancyGrid:
    scene = episode.scene
    corner = scene.walls[:, :2].min(axis=0)
    width, height = np.ceil((scene.walls[:, 2:].max(axis=0) - corner) / _MAP_RESOLUTION).astype(int)
    cells = np.zeros((height, width), "i1")
    furniture = [item.footprint for item in scene.landmarks if item.category != "doorway"]
    for boxes, value in ((furniture, 40), (scene.walls, 100)):
        for box in boxes:
            x0, y0, x1, y1 = np.round((box - np.tile(corner, 2)) / _MAP_RESOLUTION).astype(int)
            cells[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)] = value
    origin = conversions.pose_message(Pose(*corner).relative_to(start))
    info = MapMetaData(
        resolution=_MAP_RESOLUTION, width=int(width), height=int(height), origin=origin
    )
    return OccupancyGrid(header=header, info=info, data=array("b", cells.tobytes()))
