import re
import shlex

from support import ROOT


def helps(breakeven, *path):
    """Each command's words and help, with those of its subcommands."""
    text = breakeven.ok(*path, "--help").stdout
    if path:
        yield path, text
    listed = re.split("(?i)subcommands:", text)[1:]
    for name in re.findall(r"^  ([a-z]+) {2,}", "".join(listed), re.MULTILINE):
        yield from helps(breakeven, *path, name)


def test_every_command_has_an_example_with_its_own_flags(breakeven):
    texts = dict(helps(breakeven))
    assert {("advise",), ("data", "fetch"), ("ssi", "train")} <= set(texts)
    for path, text in texts.items():
        words = shlex.split(text.partition("Example:")[2])
        assert words[: len(path) + 1] == ["breakeven", *path]
        options = texts.get(tuple(words[1:3]), text).partition("Example:")[0]
        for flag in (word.partition("=")[0] for word in words if word.startswith("--")):
            assert flag in options or flag.startswith("--benchmark_"), (path, flag)


def test_the_version_is_the_one_to_cite(breakeven):
    version = breakeven.ok("--version").stdout.split()[1]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
