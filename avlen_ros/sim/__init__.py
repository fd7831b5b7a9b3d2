"""The parts of the simulator's bridge. The agent's nodes import none of them."""
