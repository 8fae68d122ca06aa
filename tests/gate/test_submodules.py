"""`ab` builds each revision with the submodules that it pins."""

import pytest

from folders import commit, git
from support import BUILD, sets

LOCAL_CLONES = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "protocol.file.allow", "GIT_CONFIG_VALUE_0": "always"}
QUICK = [*sets(backend="seq", variant="plain", tag="a"), "--threshold", "900%", "--budget", 1, "--undecided", "pass"]


@pytest.fixture
def app(faulty, tmp_path, monkeypatch):
    """Tags v1 to v4 pin versions 1 to 4 of a library, which pins those of another. v5 has dropped the library."""
    for name, value in LOCAL_CLONES.items():
        monkeypatch.setenv(name, value)
    inner, library, top = (tmp_path / name for name in ("inner", "library", "app"))
    for folder in (inner, library, top):
        folder.mkdir()
        commit(folder, {})
    build = f"echo $(cat lib/version lib/inner/version) >>{tmp_path}/builds; ln -s {BUILD}/tests/breakeven_faulty bench"
    commit(top, {"breakeven.toml": f'[build]\ncommand = "{build}"\nbinary = "bench"\n'})
    git(library, "submodule", "add", inner, "inner")
    git(top, "submodule", "add", library, "lib")
    for number in range(1, 5):
        commit(inner, {"version": f"inner{number}\n"})
        git(library / "inner", "pull", "origin", "main")
        git(library, "add", "inner")
        commit(library, {"version": f"lib{number}\n"})
        git(top / "lib", "pull", "origin", "main")
        git(top, "add", "lib")
        git(top, "tag", f"v{number}", commit(top, {}))
    git(top, "rm", "--force", "lib")
    git(top, "tag", "v5", commit(top, {}))
    git(top, "checkout", "v4")
    git(top, "submodule", "update", "--init", "--recursive")
    faulty.folder = top
    return top


def built(faulty, tmp_path, *pairs):
    for pair in pairs:
        faulty.ok("ab", *pair, "faulty", *QUICK)
    return (tmp_path / "builds").read_text().splitlines()


def test_a_worktree_that_is_used_again_gets_the_new_commits(faulty, app, tmp_path):
    # Commits that only the user's checkout has must do.
    (tmp_path / "library").rename(tmp_path / "gone")
    expected = [f"lib{number} inner{number}" for number in range(1, 5)]
    assert built(faulty, tmp_path, ("v1", "v2"), ("v3", "v4"), ("v5", "v1")) == [*expected, "", expected[0]]
    assert git(app, "status", "--porcelain") == ""


def test_a_submodule_that_the_checkout_has_dropped_is_fetched(faulty, app, tmp_path):
    git(app, "checkout", "--recurse-submodules", "v5")
    assert built(faulty, tmp_path, ("v3", "v5")) == ["lib3 inner3", ""]
