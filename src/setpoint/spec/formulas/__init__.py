"""Users' formulas, turned into array arithmetic. Nothing in a formula is ever run as Python."""
