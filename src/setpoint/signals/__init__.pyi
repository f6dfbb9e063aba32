from .channel_features import signal_features as signal_features
