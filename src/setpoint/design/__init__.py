"""`design`: plan an experiment on the machine's steps, and say what it can estimate.

`result.design_study` is the way in. It settles the kind of design (`choice`), has that kind build its runs
(`classical`, `two_level`, `optimal`, `space_filling`), adds replicates, centre points and blocks (`planning`), and
measures the outcome (`evaluation`).
"""
