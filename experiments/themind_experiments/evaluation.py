PUBLISHED={"clock":"human","max_signals":3}
