"""`python -m setpoint` is the same as the `setpoint` command."""

