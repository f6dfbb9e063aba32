"""Spray cooling of a planetary mill's roll. Equations are numbered as in its paper; units inside are SI."""
