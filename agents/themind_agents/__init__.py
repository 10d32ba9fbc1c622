"""Agents for The Mind: scripts, learned teams, and their trainers."""

from themind_agents.agent import Agent
from themind_agents.loading import load, load_policy, names
from themind_agents.outside import Batched
from themind_agents.policy import Policy, legal_actions
from themind_agents.scripted import Counting, Style

__all__ = [
    "Agent",
    "Batched",
    "Counting",
    "Policy",
    "Style",
    "legal_actions",
    "load",
    "load_policy",
    "names",
]
