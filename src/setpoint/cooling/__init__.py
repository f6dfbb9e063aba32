"""Spray cooling of a planetary mill's roll. Equations are numbered as in its paper; units inside are SI.

The modules follow the coolant: `hydraulics` in the ring, the air's `jet`, the `droplets` in flight, the `film` on the
`roll`, `boiling` at the `wall`, and `conduction` below it. `coupled` joins them, for the inputs in `setup`.
"""
