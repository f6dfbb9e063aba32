"""The columns of a table that `signals` wrote."""

from setpoint._support.names import quote
from setpoint.data.tables.table import Table
from setpoint.errors import TableError
from setpoint.signals.recipe import Recipe

FAULT, RECIPE = "signal_fault", "signal_recipe"
WINDOW, CHATTER, CHATTER_SHARE, CHATTER_FREQUENCY = (
    "window_start [s]",
    "chatter",
    "chatter_share",
    "chatter_frequency [Hz]",
)
ABOUT_SIGNALS = (WINDOW, CHATTER, CHATTER_SHARE, CHATTER_FREQUENCY, FAULT, RECIPE)


def stated_recipe(table: Table) -> Recipe | None:
    """That of a table which `signals` wrote."""
    texts = set(table.spellings(RECIPE)) - {None} if RECIPE in table.columns else set()
    if len(texts) > 1:
        raise TableError(
            f"{table.name} holds features made in different ways: see {quote(RECIPE)}. Make them again together."
        )
    return Recipe.from_text(texts.pop(), f"{table.name}, {RECIPE}") if texts else None


def signal_columns(table: Table) -> list[str]:
    """The features, and what else it added."""
    ours = {*recipe.names, *ABOUT_SIGNALS} if (recipe := stated_recipe(table)) else set()
    return [column for column in table.columns if column in ours]
