"""Matching the label that a user typed to a level of a category."""

from collections.abc import Iterable

from setpoint._support.names import label_key


class LevelIndex:
    """Finds levels by their exact spelling first, so that `CO` and `Co` stay apart, and then without regard to case."""

    def __init__(self, levels: Iterable[str]) -> None:
        self._levels_by_key: dict[str, list[str]] = {}
        for level in dict.fromkeys(levels):
            self._levels_by_key.setdefault(label_key(level), []).append(level)

    def candidates(self, label: str) -> list[str]:
        """Return every level that the label could mean."""
        alike = self._levels_by_key.get(label_key(label), [])
        spelt = " ".join(label.split())
        for level in alike:
            if " ".join(level.split()) == spelt:
                return [level]
        return alike

    def find(self, label: str) -> str | None:
        """Return the one level that the label means, or None if there is none or more than one."""
        candidates = self.candidates(label)
        return candidates[0] if len(candidates) == 1 else None

    @property
    def depends_on_case(self) -> bool:
        """Whether some levels differ only in their capitals."""
        return any(len(alike) > 1 for alike in self._levels_by_key.values())
