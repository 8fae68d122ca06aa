"""A run does not resume on files that have changed, or with its threads placed differently."""

import pytest

from support import rows_of, smoke_run

QUICK = {"backend": "seq", "variant": "tuned", "scope": "resident"}
FILES = {f"c/{number}.txt": f"cats w{number % 5} v{number % 7}" for number in range(30)}
FILES |= {"words.txt": "研究\n", "links.tsv": "".join(f"{n % 30}\t{n * 7 % 29}\n" for n in range(300))}


@pytest.mark.parametrize(
    ("workload", "settings", "changed"),
    [
        ("tfidf", {}, "c/3.txt"),
        ("tfidf", {}, "c/new.txt"),
        ("segment", {"dictionary": "words.txt"}, "words.txt"),
        ("ssi", {"links": "links.tsv"}, "links.tsv"),
    ],
)
def test_a_changed_folder_dictionary_or_list_of_links_is_refused(breakeven, tmp_path, workload, settings, changed):
    (tmp_path / "c").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    run = [*smoke_run(workload, **QUICK, **settings), "--input", "c", "--no-report"]
    breakeven.ok(*run)
    (tmp_path / "c/.DS_Store").write_text("anything")
    [row] = rows_of(tmp_path)
    assert ("Resuming" in breakeven.ok(*run).stderr) == (row["disturbed"] != "1")
    (tmp_path / changed).write_text("2\t3\n")
    assert f"'{workload}' has changed" in breakeven.refusal(*run)


def test_results_may_not_join_the_input(breakeven):
    assert "would overwrite or join the input" in breakeven.refusal(*smoke_run("tfidf", **QUICK), "--input", ".")


def test_another_binding_of_threads_is_refused(breakeven):
    run = [*smoke_run("recode", **QUICK), "--no-report"]
    breakeven.ok(*run, env={"OMP_PROC_BIND": "false"})
    assert 'OMP_PROC_BIND="true"' in breakeven.refusal(*run, env={"OMP_PROC_BIND": "true"})
