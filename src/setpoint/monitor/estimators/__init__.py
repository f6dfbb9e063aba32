"""The models that estimate a response from what is known at a cut. `catalogue` lists them by name."""
