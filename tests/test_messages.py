import copy
import pickle

import pytest

from setpoint import Note, Option, SetpointError, Study, UnclearRolesError
from setpoint.messages import Message, Phrase, spelled


@pytest.mark.parametrize(
    ("option", "python", "command", "app"),
    [
        (Option("centre_points"), "centre_points", "--centre-points", "“Centre points”"),
        (Option("runs", 12), "runs=12", "--runs 12", "“Runs” 12"),
        (Option("reduce", True), "reduce=True", "--reduce", "“Reduce”"),
        (Option("ignore", ["a", "b"]), "ignore=['a', 'b']", "--ignore a --ignore b", "“Ignore” a, b"),
        (Option("inputs", {"a": 1}, flag="set"), "inputs={'a': 1}", "--set a=1", "“Set” a=1"),
        (Option("count", label="Runs"), "count", "--count", "“Runs”"),
    ],
)
def test_each_front_end_spells_an_option_in_its_own_way(option, python, command, app):
    message = Message(option)
    assert message == python
    assert spelled(message, "command") == command
    assert spelled(message, "app") == app


def test_joined_messages_keep_their_options():
    inner = Message("use ", Option("runs"))
    joined = "First " + Message.joined(" or ", [inner, Option("blocks")]) + "."
    assert spelled(joined, "command") == "First use --runs or --blocks."
    assert joined.options == (Option("runs"), Option("blocks"))


def test_a_users_text_that_looks_like_a_flag_stays_text():
    assert spelled(Message('There is no column "--runs".'), "app") == 'There is no column "--runs".'


def test_the_app_has_the_commands_phrase_unless_it_has_its_own():
    assert Phrase(python="a", command="b").spelled("app") == "b"
    assert Phrase(python="a", command="b", app="c").spelled("app") == "c"


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_notes_and_errors_survive_the_trip_to_a_worker(copied):
    note = copied(Note("Try ", Option("runs", 9), code="few-runs", severity="check", column="a"))
    assert (note.code, note.severity, note.data) == ("few-runs", "check", {"column": "a"})
    assert spelled(note, "command") == "Try --runs 9"
    error = copied(UnclearRolesError("Unclear.", Message("Use ", Option("ignore")), ["a"]))
    assert error.columns == ["a"]
    assert error.spelled("command") == "Unclear.\nUse --ignore"


def test_a_python_caller_is_told_keywords_and_no_flags():
    study = Study(None, {name: {"low": 0, "high": 1} for name in "abc"}, ["y"])
    with pytest.raises(SetpointError) as refusal:
        study.design("box-behnken", runs=5)
    assert "--" not in str(refusal.value)
    assert "runs" in [option.name for option in refusal.value.options]
    assert "--runs" in refusal.value.spelled("command")
