# One step of a search.

uint8 AUDIO_GOAL=0  # The agent chose the move by itself.
uint8 LANGUAGE=1    # The move follows an instruction.

Move move
uint8 option
Belief belief
string question     # Empty unless the agent asked at this step.
string instruction  # The answer, if one came.
