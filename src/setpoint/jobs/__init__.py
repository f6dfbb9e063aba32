"""Workers, progress bars and resuming."""

from typing import TYPE_CHECKING

from setpoint.extras import lazily
from setpoint.jobs.bars import progress, watched
from setpoint.jobs.cluster import connected, on_cluster
from setpoint.jobs.command_lines import is_batch_file, process_arguments, shell_line, split_line
from setpoint.jobs.processes import CRASH, as_finished, as_ready, each_anywhere, each_apart
from setpoint.jobs.stopping import apart, end_group, group_lives
from setpoint.jobs.threads import cores, each, single_threaded
from setpoint.jobs.worker import Worker

if TYPE_CHECKING:
    from setpoint.jobs.ledger import Ledger

__all__ = [
    "CRASH",
    "Ledger",
    "Worker",
    "apart",
    "as_finished",
    "as_ready",
    "connected",
    "cores",
    "each",
    "each_anywhere",
    "each_apart",
    "end_group",
    "group_lives",
    "is_batch_file",
    "on_cluster",
    "process_arguments",
    "progress",
    "shell_line",
    "single_threaded",
    "split_line",
    "watched",
]

# The ledger loads NumPy, for which the help of a command must not wait.
__getattr__ = lazily(__name__, ledger=["Ledger"])
