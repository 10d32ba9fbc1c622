"""Training from configs, evaluation, pictures and the command line."""
