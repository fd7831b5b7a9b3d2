# What the detector added to the map at one step of a search.

builtin_interfaces/Time stamp  # That of the step's Belief.
Detection[] detections
