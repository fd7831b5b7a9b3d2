# One line of the dialogue.

bool by_robot
string text
