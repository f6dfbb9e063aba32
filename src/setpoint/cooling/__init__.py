"""Spray cooling of a planetary rolling mill's roll, by a ring of nozzles around the tube that is being rolled.

The model follows a published study of one such ring: see `docs/papers/roll-cooling.md`. "The paper" and equation
numbers, in every module, refer to it. The *study area* is the patch on the roll's side that the outputs describe. Units
inside are SI.

The modules follow the coolant: `hydraulics` in the ring, the air's `jet`, the `droplets` in flight, the `film` on the
`roll`, `boiling` at the `wall`, and `conduction` below it. `coupled` joins them, for the inputs in `setup`.
"""
