"""The table as a spectator sees it, drawn from the event log."""
