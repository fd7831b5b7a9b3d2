"""Signal processing shared by the agent and the simulator."""
