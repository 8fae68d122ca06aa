"""Each tool as a function from an input to what it makes of it, so that one test can try all of them."""

import contextlib
import subprocess

WORDS = ["Łódź", "river", "stone"]
# What both an XML parser and a reader of lines can take.
TEXT = "<r>\n" + "".join(f"<w>{word}</w>\n" for word in WORDS) + "</r>\n"
TOOLS = ["recode", "tfidf", "segment", "xml"]


def run_tool(breakeven, tool, path, *flags, piped=None):
    """Returns the finished process, with `result` set to the text that it has written. `piped` is a file's name."""
    (breakeven.folder / "empty.txt").touch()
    (breakeven.folder / "words.txt").write_text("研究\n", encoding="utf-8")
    arguments, output = {
        "recode": ([path, "empty.txt", "--out", "out"], "out/dictionary.txt"),
        "tfidf": ([path, "--lines", "--no-stem", "--out", "out"], "out/terms.txt"),
        "segment": ([path, "--dict", "words.txt"], None),
        "xml": ([path, "--select", "//w"], None),
    }[tool]
    with contextlib.ExitStack() as stack:
        source = piped and stack.enter_context(
            subprocess.Popen(["cat", piped], cwd=breakeven.folder, stdout=subprocess.PIPE)
        )
        done = breakeven.run(tool, *arguments, *flags, stdin=source.stdout if source else subprocess.DEVNULL)
    done.result = (breakeven.folder / output).read_text("utf-8") if output and done.returncode == 0 else done.stdout
    return done


def result_of(breakeven, tool, data, *flags, name="in"):
    (breakeven.folder / name).write_bytes(data)
    done = run_tool(breakeven, tool, name, *flags)
    assert done.returncode == 0, done.stderr
    return done.result


def refusal_of(breakeven, tool, data, *flags, name="in"):
    (breakeven.folder / name).write_bytes(data)
    done = run_tool(breakeven, tool, name, *flags)
    assert done.returncode == 2, done.result
    return done.stderr
