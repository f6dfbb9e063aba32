"""Which columns are factors, which are responses, and which are neither.

`binding.bind` is the way in. It finds the columns that the spec names, and leaves the rest to `guessing`, which sets
aside `identifiers` and `restatements` of the design, and asks about columns that look like `outcomes`. They all judge a
column by its `profiles.ColumnProfile`. Their thresholds are rules of thumb, not statistical tests.

An *outcome* is any column that was measured and not set, whether or not the study names it as a response. A *plan* is a
designed experiment, in which each factor keeps to a few levels or is spread evenly.
"""
