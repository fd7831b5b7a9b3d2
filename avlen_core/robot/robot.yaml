# A TurtleBot with a RealSense and two microphones. Edit a copy, then try it with
# `avlen ros check --config FILE`. A key that your copy leaves out keeps the value below.
format: 1

# Camera and odometry. A topic that ends in /compressed or /compressedDepth is read as such.
# A RealSense publishes these only with align_depth.enable:=true.
colour_topic: camera/camera/color/image_raw    # "" to do without colour
depth_topic: camera/camera/aligned_depth_to_color/image_raw
camera_info_topic: camera/camera/aligned_depth_to_color/camera_info
odometry_topic: odom
max_stamp_error: 1.0        # seconds that a stamp may be off this computer's clock

# Mounting. With use_tf, the lines under it serve only the simulator.
use_tf: true
camera_height: 0.25         # metres above the floor
camera_forward: 0.06        # metres from the point that the robot turns on
camera_left: 0.0
camera_pitch: 0.0           # radians, positive when it looks down
camera_yaw: 0.0
camera_roll: 0.0            # 3.14 if it hangs upside down

# Sound.
microphone: default         # a sound card's name or number; "" if a driver publishes audio_topic
audio_topic: audio
audio_info_topic: audio_info
left_channel: 0
right_channel: 1
microphone_spacing: 0.12    # metres; 0 for the ears of a dummy head
audio_gain_db: 0.0          # aim for about -30 dBFS from a voice 1 m away
track_noise: true
quiet_db: -70.0             # set it above the level of the robot's own fan

# Motion.
drive: cmd_vel              # nav2 for its spin and drive_on_heading, or your module:factory
cmd_vel_topic: cmd_vel
cmd_vel_type: auto          # or Twist, or TwistStamped
scan_topic: scan            # "" if there is no laser scanner
robot_radius: 0.18          # metres
robot_height: 0.4
max_speed: 0.22             # m/s
max_acceleration: 0.5
max_turn_rate: 1.2          # rad/s
max_turn_acceleration: 2.0

# Seconds after which a move is given up, and the robot stopped.
move_timeout: 25.0
odometry_timeout: 0.5
stall_timeout: 1.0
depth_timeout: 1.0
heartbeat_timeout: 1.0

# Sounds that start a search by themselves, such as [door, smoke_alarm] or a taught one.
guard: []
guard_confidence: 0.6
taught: ""                  # a folder with about five clips in a folder for each sound of yours
