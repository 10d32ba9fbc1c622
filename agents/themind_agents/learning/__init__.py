"""Agents that learn, and their trainers. All but `settings` and `weights` need torch."""
