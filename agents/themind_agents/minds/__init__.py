"""The compiled parts of agents. Like the agents, they read observations and nothing else."""
