"""`monitor`: estimating tool wear and other responses in process, from the features of each cut's signals.

Fitting (`result`) reads the `cuts`, gives their columns `roles`, and scores the `estimators` on tools that they never
saw (`validation`). The `model` is what it saves. That is used on tables and folders (`in_service`) or one cut at a time
(`Tool`), and `tracking` turns its estimates into advice. The `search` files try the settings of the network.
"""
