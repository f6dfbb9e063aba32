"""Doing work in threads, in other processes or on a cluster, showing its progress, and resuming it."""
