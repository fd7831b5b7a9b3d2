# The senses that the agent really runs. Both are empty for a preset that has none.

string sight
string hearing
string[] sounds  # Those that the hearing names itself, taught ones too. Each works as a goal.
