"""Coding of factors, polynomial terms and least squares on plain arrays."""
