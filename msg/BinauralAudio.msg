# The latest sound at two ears or microphones: at least one second of it.

std_msgs/Header header  # The stamp is the time of the last sample.
uint32 sample_rate      # Hz
float32[] left          # Full scale is 1.
float32[] right
