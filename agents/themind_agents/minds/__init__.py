"""The compiled parts of agents. Like the agents, they read observations and nothing else."""

# All at once, so that the compiled cache is named after the sources that are really loaded.
from themind_agents.minds import counting, expert, features, plans

__all__ = ["counting", "expert", "features", "plans"]
