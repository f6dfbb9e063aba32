"""The profiler: curves of every response along every factor, through one setting."""
