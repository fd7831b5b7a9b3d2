# A thing that the agent's sight found in a picture.

string label
float32 score
float32[4] box  # Left, top, right and bottom, as fractions of the upright picture.
