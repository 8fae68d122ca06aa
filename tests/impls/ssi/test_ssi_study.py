"""The ssi plug-in and its experiments, through the harness."""

import pytest

from support import BUILD, NO_GPU, ROOT, read_csv, rows_of, smoke_run

SMALL = {"scope": "resident", "documents": 300, "words": 3000}
ONE = {"backend": "omp", "variant": "tuned"}


def run_to_target(folder, **settings):
    """Its budget is so large that only the epochs end training, however slow the machine is."""
    (folder / "mine.toml").write_text('workload = "ssi"\n[measure]\ntraining_budget = 100\n')
    return [*smoke_run("mine.toml", stop="target", **settings), "--repetitions", 1]


@pytest.mark.skipif("sanitize" in BUILD.name, reason="whole epochs of plain loops take minutes under the sanitizers")
def test_reproduce_works_without_real_data(breakeven, tmp_path):
    breakeven.ok("reproduce", "ssi", "--scale", "smoke", "--out", "out", env={**NO_GPU, "BREAKEVEN_DATA": ""})
    assert len(list(tmp_path.glob("out/*/results.csv"))) == len(list(ROOT.glob("experiments/ssi/*.toml")))
    for row in rows_of(tmp_path):
        assert row["status"] == ("skipped" if row["backend"] == "cuda" or row["dataset"] != "generated" else "ok"), row


def test_every_cpu_variant_passes_in_every_scope(breakeven, tmp_path):
    breakeven.ok(*smoke_run("ssi", backend="seq,omp", documents=300, words=3000))
    assert [(row["status"], row["median_s"] != "") for row in rows_of(tmp_path)] == [("ok", True)] * 10


def test_a_run_holds_its_target_for_ten_epochs_or_has_no_time(breakeven, tmp_path):
    breakeven.ok(*run_to_target(tmp_path, **SMALL, **ONE, target=0.05, rate="0.02,100"))
    rows = {row["rate"]: row for row in rows_of(tmp_path)}
    errors = [
        float(point["quality"])
        for point in read_csv(tmp_path / "out/mine/quality.csv")
        if point["case"] == rows["0.02"]["case"]
    ]
    assert max(errors[-10:]) <= 0.05 < ([1, *errors])[-11]
    assert (int(rows["0.02"]["items"]), rows["0.02"]["median_s"] != "") == (10_000 * len(errors), True)
    assert [rows["100"][key] for key in ("status", "note", "median_s", "items")] == ["ok", "diverged", "", "10000"]


def test_a_run_is_given_up_after_its_most_epochs(breakeven, tmp_path):
    breakeven.ok(*run_to_target(tmp_path, **SMALL, **ONE, most_epochs=2))
    [row] = rows_of(tmp_path)
    assert (row["status"], row["note"], row["median_s"]) == ("ok", "did not reach its target by epoch 2", "")
    assert (row["triples"], float(row["items_per_s"]) > 0) == ("20000", True)
    assert (row["epochs"], row["update_share"], ":epochs=" in row["case"]) == ("", "", False)


def test_a_run_of_fixed_length_that_cannot_be_checked_has_no_time(breakeven, tmp_path):
    breakeven.ok(*smoke_run("ssi", **SMALL, backend="seq,omp", variant="paper,paper-relaxed", rate=1000))
    assert {(row["status"], row["note"], row["median_s"]) for row in rows_of(tmp_path)} == {
        ("ok", "the reference diverged", "")
    }


def test_the_automatic_batch_learns_at_a_high_rate(breakeven, tmp_path):
    breakeven.ok(*run_to_target(tmp_path, **ONE, scope="resident", documents=2000, rate=0.2, most_epochs=2))
    [row] = rows_of(tmp_path)
    assert (row["batch"], float(row["error"]) < 0.4) == ("100", True)


def test_the_generated_corpus_defeats_the_cosine_and_a_few_epochs(breakeven, tmp_path):
    breakeven.ok(*run_to_target(tmp_path, **ONE, scope="resident", documents=20000, rate=0.07, most_epochs=3))
    [row] = rows_of(tmp_path)
    assert float(row["cosine_error"]) > 0.4
    assert float(row["error"]) > 0.4


def test_a_time_to_the_target_has_the_cosine_beside_it_and_only_the_epochs_asked_for(breakeven, tmp_path):
    settings = {"scope": "resident", "documents": 300, "words": 300, "target": 0.9, "hold": "1,3"}
    printed = breakeven.ok(*run_to_target(tmp_path, **ONE, **settings)).stdout
    assert {row["hold"]: row["triples"] for row in rows_of(tmp_path)} == {"1": "10000", "3": "30000"}
    assert f"where the cosine has {100 * float(rows_of(tmp_path)[0]['cosine_error']):.3g}%" in printed


def test_each_process_can_draw_its_own_seed(breakeven, tmp_path):
    command = smoke_run("ssi", **ONE, scope="resident", documents=300, words=300, draw="0,1,process")
    breakeven.ok(*command, "--processes", 2)
    errors = {}
    for row in read_csv(tmp_path / "out/ssi/processes.csv"):
        if row["name"] == "error":
            errors.setdefault(row["case"].partition("draw=")[2], []).append(row["value"])
    assert errors[""][0] == errors[""][1] != errors["1"][0]
    assert errors["process"] == [errors[""][0], errors["1"][0]]


def test_a_baseline_that_is_timed_on_part_of_each_epoch_learns_the_same(breakeven, tmp_path):
    settings = {"scope": "resident", "documents": 300, "words": 300, "target": 0.9, "hold": 2}
    breakeven.ok(*run_to_target(tmp_path, backend="seq", variant="paper", **settings, timed_share="0.1,1"))
    part, whole = sorted(rows_of(tmp_path), key=lambda row: row["timed_share"])
    assert [part[key] for key in ("input_share", "items", "triples")] == ["0.1", "2000", "20000"]
    assert float(part["error"]) == pytest.approx(float(whole["error"]), abs=0.01)


def test_the_ceiling_counts_no_document_twice(breakeven, tmp_path):
    """Both runs meet every document and every word, so the longer must move no more."""
    breakeven.ok(*smoke_run("ssi", **ONE, scope="resident", documents=100, words=100, epochs="0.2,1"))
    floors = [float(row["ceiling_share"]) * float(row["median_s"]) for row in rows_of(tmp_path)]
    assert floors[0] == pytest.approx(floors[1], rel=0.01)


def write_ring(folder):
    """Each document has a word of its own and one of all, which carries no weight, and links to the next."""
    (folder / "corpus").mkdir()
    (folder / "corpus/lines.txt").write_text("".join(f"all w{number}\n" for number in range(100)))
    (folder / "corpus/ring.csv").write_text("".join(f"{number},{number % 100 + 1}\n" for number in range(1, 101)))


def test_a_users_corpus_with_its_links_beside_it(breakeven, tmp_path):
    write_ring(tmp_path)
    breakeven.ok(
        *smoke_run("ssi", **ONE, scope="resident", split="lines", links="ring.csv"), "--input", "corpus/lines.txt"
    )
    [row] = rows_of(tmp_path)
    assert (row["status"], float(row["cosine_error"])) == ("ok", 0.5)
    assert float(row["visited_share"]) == pytest.approx(3 / 101)
    assert int(row["bytes"]) == pytest.approx(200 * 3 * 8, abs=1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"split": "lines"}, "links.tsv: no such file"),
        ({"links": "/ring.csv"}, "a relative path"),
        ({"links": "ring.csv"}, "too few to both train and test on"),
    ],
)
def test_a_users_corpus_without_usable_links_is_refused(breakeven, tmp_path, settings, message):
    write_ring(tmp_path)
    assert message in breakeven.refusal(*smoke_run("ssi", **ONE, **settings), "--input", "corpus/lines.txt")


@pytest.mark.gpu
def test_every_cuda_variant_passes_in_every_scope(breakeven, tmp_path):
    settings = {"host_memory": "pinned,pageable", "relaxation": "1,12", "pack": "off,on", "precision": "single,half"}
    breakeven.ok(*smoke_run("ssi", backend="cuda", variant="paper,tuned", **settings), "--require", "cuda")
    assert [row["status"] for row in rows_of(tmp_path)] == ["ok"] * (8 + 12)


@pytest.mark.gpu
@pytest.mark.parametrize(
    "settings",
    [{"epochs": 1.5, "scope": "resident"}, {"stop": "target", "target": 0.2, "hold": 1, "scope": "end-to-end"}],
)
def test_dense_products_in_pytorch_learn_what_the_reference_does(breakeven, tmp_path, settings):
    pytest.importorskip("torch")
    corpus = {"documents": 2001, "words": 3001, "rate": 0.07, "relaxation": 2500}
    breakeven.ok(*smoke_run("ssi", variant="torch-dense", **corpus, **settings), "--require", "cuda")
    [row] = rows_of(tmp_path)
    assert (row["status"], bool(row["median_s"])) == ("ok", True), row["note"]


@pytest.mark.real_data("wikispeedia")
def test_the_cosines_error_on_wikispeedia(breakeven, tmp_path):
    breakeven.ok(*smoke_run("ssi", backend="omp", variant="tuned", scope="resident", dataset="wikispeedia"))
    [row] = rows_of(tmp_path)
    assert row["status"] == "ok"
    assert 0.05 < float(row["cosine_error"]) < 0.065
