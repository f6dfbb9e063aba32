"""The names of the runs' folders, by which a repeated campaign finds its finished runs.

A name is the row's number and a key. The key digests the simulator, the inputs, and which repeat of them the run is.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from setpoint._support.jobs.ledger import Ledger
from setpoint.simulation.outcomes import OUTCOME, Value
from setpoint.simulation.simulators import Simulator, digest

_KEY_LENGTH = 12
"""The hexadecimal digits of a key."""


def inputs_text(values: Mapping[str, Value]) -> str:
    """Return a run's inputs as text that does not depend on their order."""
    return json.dumps(values, sort_keys=True)


def run_key(fingerprint: str, repeat: int, inputs: str) -> str:
    """Return the key of a run. `repeat` counts, from 1, the campaign's runs that have these same inputs."""
    return digest(f"{fingerprint} {repeat} {inputs}".encode())[:_KEY_LENGTH]


def folders_by_key(campaign_folder: Path) -> dict[str, Path]:
    """Return the folders of the runs that have been begun."""
    return {path.name.rpartition("-")[2]: path for path in campaign_folder.absolute().glob("*-*")}


def fingerprint_in(campaign_folder: Path, simulator: Simulator) -> str:
    """Return the fingerprint under which this campaign keeps the simulator's runs.

    That is the simulator's current fingerprint, unless the campaign has runs that release 0.2.0 kept under another. The
    older one is then adopted, and the choice is written down. It could not be worked out again later, since the older
    fingerprint also depends on stray files among the templates, such as Thumbs.db.
    """
    adopted = Ledger(campaign_folder / "fingerprints.jsonl")
    current = simulator.fingerprint
    former = simulator.former_fingerprint
    if current != former and current not in adopted.done and _has_runs(campaign_folder, former):
        adopted.add(current, former)
    return adopted.done.get(current, current)


def _has_runs(campaign_folder: Path, fingerprint: str) -> bool:
    """Return whether any finished run in the folder was made under this fingerprint."""
    for key, folder in folders_by_key(campaign_folder).items():
        with suppress(OSError, ValueError, LookupError, TypeError):
            inputs = json.loads((folder / OUTCOME).read_bytes())["inputs"]
            if run_key(fingerprint, repeat=1, inputs=inputs_text(inputs)) == key:
                return True
    return False
