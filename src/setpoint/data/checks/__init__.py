"""Cells and columns that do not mean what they say, or that could change the answer.

Start at `review.review`. Throughout, `binding` is the role of each column, as `roles.binding.bind` gives it.
"""
