# One of the four moves.

uint8 STOP=0     # End the search here.
uint8 FORWARD=1  # 1 m ahead.
uint8 LEFT=2     # Turn by 90 degrees.
uint8 RIGHT=3

uint8 action
