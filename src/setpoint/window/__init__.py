"""`window`: the ranges of the factors within which parts stay in spec."""
