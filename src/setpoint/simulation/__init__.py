"""`simulate`: running a simulator for the rows of a run sheet."""
