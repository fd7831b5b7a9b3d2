# The running search, or the last one, whoever began it.

std_msgs/Header header         # The odometry frame, and the time of the latest observation.
builtin_interfaces/Time since  # The time of the first observation.
bool searching
uint8 code                     # Once it has ended: as in FindSound's result.
string message
uint32 step
uint8 option                   # Decision.AUDIO_GOAL or Decision.LANGUAGE.
uint8 queries_left
Belief belief
float32 bearing                # Radians to the left of the last pose. NaN if nothing is heard.
geometry_msgs/Pose[] path      # Where it stood at each step.
uint8[] options                # Who chose the move from each.
Utterance[] dialogue           # The latest 50.
