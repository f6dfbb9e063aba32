from setpoint.messages import Message, Option
from setpoint.reporting.document import (
    BriefOnly,
    Bullets,
    Cautions,
    CheckFirst,
    Document,
    Group,
    Headline,
    PageOnly,
    Paragraph,
    Plot,
    Section,
    TableBlock,
)
from setpoint.reporting.html import as_fragment, as_page
from setpoint.reporting.plotting import axis, figure, points
from setpoint.reporting.text import as_text

PLOT = Plot("dots", figure([points([1], [2], "", {})], axis("x"), axis("y"), 200))


def test_text_has_a_blank_line_between_blocks_and_none_inside_a_group():
    blocks = [
        CheckFirst(["Rows are hidden."]),
        Group([Headline("Use speed 3."), Cautions(["It is untested."])]),
        TableBlock([["Factor", "Use"], ["speed", "3"]], right=True),
        Bullets([Message("Add ", Option("runs", 4), ".")], "Notes:"),
    ]
    assert as_text(Document("runs.csv", blocks), "command").splitlines() == [
        "Check first:",
        "! Rows are hidden.",
        "",
        "Use speed 3.",
        "! It is untested.",
        "",
        "  Factor  Use",
        "  speed     3",
        "",
        "Notes:",
        "- Add --runs 4.",
    ]


def test_empty_blocks_and_sections_are_left_out():
    empty = Section("next", "What to run next", [TableBlock([]), Bullets([], "Notes:"), Group([Paragraph("")])])
    document = Document("runs.csv", [Headline("Done."), empty])
    assert as_text(document) == "Done."
    assert "What to run next" not in as_page(document)


def test_what_only_a_page_shows_is_built_only_for_a_page():
    built = []

    def build():
        built.append(True)
        return [Paragraph("At length."), PLOT]

    document = Document("runs.csv", [BriefOnly([Paragraph("In short.")]), PageOnly(build)])
    assert as_text(document) == "In short."
    assert "In short." in as_fragment(document)
    assert not built
    page = as_page(document)
    assert "At length." in page
    assert "In short." not in page
    assert list(document.plots()) == [PLOT]


def test_users_text_stays_text_on_a_page():
    name = "<img src=x onerror=alert(1)>"
    blocks = [Headline(name), Section("data", name, [TableBlock([[name], [name]]), Bullets([name]), Cautions([name])])]
    document = Document(name, blocks, source=name)
    assert name not in as_page(document)
    assert name not in as_fragment(document)
