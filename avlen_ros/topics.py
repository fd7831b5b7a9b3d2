"""The graph's names. All are relative, so a namespace or a remapping moves them."""

COLOUR = "camera/color/image_raw"
DEPTH = "camera/depth/image_raw"
CAMERA_INFO = "camera/color/camera_info"
AUDIO = "audio"
ODOMETRY = "odom"
GOAL_ESTIMATE = "goal_estimate"

FIND_SOUND = "find_sound"
STEP = "step"
QUERY = "query"

# The simulator's truth, which the agent never reads.
RESET = "truth/reset"
ROUTE = "truth/route"
OUTCOME = "truth/outcome"
TRUE_MAP = "truth/map"
TRUE_GOAL = "truth/goal"
