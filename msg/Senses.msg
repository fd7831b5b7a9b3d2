# The senses that the agent really runs. Both are empty for a preset that has none.

string sight
string hearing
