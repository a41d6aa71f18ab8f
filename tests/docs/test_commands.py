from tests.docs.commands import HOW, PAGE, render


def test_the_command_reference_matches_the_help():
    assert PAGE.read_text("utf-8") == render(), f"docs/commands.md is out of date; run: {HOW}"
