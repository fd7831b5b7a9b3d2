"""The graph's names. All but one are relative, so a namespace or a remapping moves them."""

COLOUR = "camera/color/image_raw"
DEPTH = "camera/depth/image_raw"
CAMERA_INFO = "camera/color/camera_info"
AUDIO = "audio"
ODOMETRY = "odom"
TF = "tf"
STATIC_TF = "tf_static"
GOAL_ESTIMATE = "goal_estimate"
GOAL_POSE = "goal_estimate_pose"
HEARTBEAT = "heartbeat"
MOVES = "moves"
DIAGNOSTICS = "/diagnostics"

FIND_SOUND = "find_sound"
STEP = "step"
QUERY = "query"
STOP = "stop"
RESUME = "resume"

# Nav2's behaviours.
SPIN = "spin"
DRIVE = "drive_on_heading"

# The simulator's truth, which the agent never reads.
RESET = "truth/reset"
ROUTE = "truth/route"
OUTCOME = "truth/outcome"
TRUE_MAP = "truth/map"
TRUE_GOAL = "truth/goal"
