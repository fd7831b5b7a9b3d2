# Where the agent thinks the sound's source is, and what it thinks it is.

std_msgs/Header header        # The odometry frame, and the time of the observation.
geometry_msgs/Point position  # The likeliest place to stop at.
geometry_msgs/Point[] places  # The likeliest places, best first, one metre apart.
float32[] chances             # The probability of each.
string category
float32 category_chance
