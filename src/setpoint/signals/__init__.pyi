from .statistics import signal_features as signal_features
