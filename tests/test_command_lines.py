"""Command lines by Windows' rules."""

import pytest

from setpoint import _command_lines as command_lines
from setpoint._command_lines import process_arguments, shell_line, split_line


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    monkeypatch.setattr(command_lines, "WINDOWS", True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"C:\tools\new\ccx.exe job", [r"C:\tools\new\ccx.exe", "job"]),
        (r"C:\Users\O'Neil\run.bat C:\Users\O'Neil\in", [r"C:\Users\O'Neil\run.bat", r"C:\Users\O'Neil\in"]),
        (r'"C:\Program Files\x.exe" "C:\my runs\" ""', [r"C:\Program Files\x.exe", "C:\\my runs\\", ""]),
        (r"'C:\O'Neil s\x.exe' --in='a b' --out=" + '"c d"', [r"C:\O'Neil s\x.exe", "--in=a b", "--out=c d"]),
        (r"\\server\share\x.exe", [r"\\server\share\x.exe"]),
        ("""python -c "print('a b')" """, ["python", "-c", "print('a b')"]),
    ],
)
def test_a_line_is_split_into_words(line, words):
    assert split_line(line) == words


def test_an_open_quotation_is_refused():
    with pytest.raises(ValueError, match="closing"):
        split_line('"C:\\Program Files\\x.exe job')


@pytest.mark.parametrize(
    ("word", "printed"),
    [
        (r"demo\study.toml", r"demo\study.toml"),
        ("Ra=0.4", "Ra=0.4"),
        ("speed*feed>=10", '"speed*feed>=10"'),
        ("R&D.xlsx", '"R&D.xlsx"'),
        ("Ra[µm]", '"Ra[µm]"'),
        ("force(N)", '"force(N)"'),
        ("linear,svr", '"linear,svr"'),
        ("O'Neil", '"O\'Neil"'),
        ("cost [$]", '"cost [$]"'),
        ("$cost", "'$cost'"),
        ("my runs\\", '"my runs\\\\"'),
        ("", '""'),
    ],
)
def test_a_printed_command_quotes_what_a_shell_would_obey(word, printed):
    assert shell_line(["setpoint", word]) == f"setpoint {printed}"


def test_a_batch_file_gets_its_words_quoted_for_cmd():
    assert process_arguments([r"C:\R&D\solve.BAT", "cpus=4", "a,b"]) == r'"C:\R&D\solve.BAT" cpus=4 "a,b"'
    assert process_arguments([r"C:\R&D\solve.exe", "a,b"]) == [r"C:\R&D\solve.exe", "a,b"]
