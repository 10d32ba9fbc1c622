"""The game itself, compiled by Numba. It checks no input: the interfaces above it do."""
