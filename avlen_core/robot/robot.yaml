# A TurtleBot with a RealSense and two microphones. Edit a copy, then try it with
# `avlen ros check --config FILE`. A key that your copy leaves out keeps the value below.
format: 2                   # without this line, the pace is steps and no map is read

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
topic_per_channel: false    # true for ReSpeaker's driver: audio/channel1, audio/channel2, ...
left_channel: 0
right_channel: 1
microphone_spacing: 0.12    # metres; 0 for the ears of a dummy head
microphone_array: ""        # in place of that pair: respeaker_usb_4, or "X,Y; X,Y; ..." in metres
array_channels: []          # each microphone's, unless they are the array's own or 0, 1, ...
array_yaw: 0.0              # radians; `avlen ros check --clap` measures it
audio_gain_db: 0.0          # aim for about -30 dBFS from a voice 1 m away
track_noise: true
quiet_db: -70.0             # set it above the level of the robot's own fan

# Motion.
pace: smooth                # or steps: a metre or a quarter turn, then a stop to listen
motor_db: -55.0             # the level that `avlen ros check` shows while the robot drives
planner: recovery           # or explore: the planner takes over when the sound ends
drive: cmd_vel              # or Nav2's navigate_to_pose; nav2 for its behaviours; module:factory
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

# The building, if the robot has a map of it and TF from the map's frame to the odometry's.
map_topic: map              # it does without, while nothing is published there
map_file: ""                # a Nav2 map's YAML file, in place of that topic
map_frame: map
rooms_file: ""              # the rooms' names: see `avlen rooms`
things_file: ""             # where to remember what it has seen

# Sounds that start a search by themselves, such as [door, smoke_alarm] or a taught one.
guard: []
guard_confidence: 0.6
guard_returns: false        # drive back to where it waited
taught: ""                  # a folder with about five clips in a folder for each sound of yours
