import bz2
import hashlib
import http.server
import io
import json
import random
import subprocess
import tarfile
import threading
import time
import zipfile
from pathlib import Path

import pytest

from support import wait_until

DUMP = "enwiki-20260101-pages-articles1.xml-p1p41242.bz2"
INDEX = "/dumps.wikimedia.org/enwiki/latest/enwiki-latest-sha1sums.txt"
DUMP_PATH = f"/dumps.wikimedia.org/enwiki/20260101/{DUMP}"
NEWS_PATH = "/mlg.ucd.ie/files/datasets/bbc-fulltext.zip"
NEWS_COMMIT = "e337a35e552c65d996343f80e6403afad9367b3c"
NEWS_COPY_PATH = f"/codeload.github.com/suraj-deshmukh/BBC-Dataset-News-Classification/tar.gz/{NEWS_COMMIT}"
PAGES = bz2.compress(
    f"<mediawiki><page><title>A</title><text>{random.Random(1).randbytes(200_000).hex()}</text></page></mediawiki>".encode()
)
NO_DATA = {"BREAKEVEN_DATA": ""}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").removesuffix("-"))
        mirror.requests.append((self.path, start))
        mirror.agents.add(self.headers["User-Agent"])
        if mirror.refusals and self.path != INDEX and (refusal := mirror.refusals.pop(0)):
            status, retry_after = refusal
            self.send_response(status)
            if retry_after:
                self.send_header("Retry-After", str(retry_after))
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        body = mirror.files.get(self.path)
        if body is None:
            self.send_error(404)
            return
        start = start if mirror.takes_ranges else 0
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        cut = mirror.cuts.pop(0) if mirror.cuts and self.path != INDEX else len(body)
        try:
            self.wfile.write(body[start : start + cut])
        except ConnectionError:
            return  # a client that asked for a range hangs up on the whole
        if cut < len(body):
            mirror.goes_on.wait(60)

    def log_message(self, *_):
        pass


class Mirror(http.server.ThreadingHTTPServer):
    """Serves `files` on loopback. Each of `cuts` ends one answer after so many bytes, once `goes_on` is set.

    Each of `refusals` answers one request with a status and a Retry-After, or is None to let it through.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        sums = f"{'0' * 40}  enwiki-20260101-site_stats.sql.gz\n{hashlib.sha1(PAGES).hexdigest()}  {DUMP}\n"
        self.files = {INDEX: sums.encode(), DUMP_PATH: PAGES}
        self.requests = []
        self.agents = set()
        self.cuts = []
        self.refusals = []
        self.takes_ranges = True
        self.goes_on = threading.Event()
        self.goes_on.set()

    def fetch(self, *names):
        return ["data", "fetch", *names, "--to", "sets", "--mirror", f"http://127.0.0.1:{self.server_port}/"]

    def starts(self):
        return [start for path, start in self.requests if path == DUMP_PATH]


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.goes_on.set()
        server.shutdown()


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, contents in files.items():
            writer.writestr(name, contents)
    return archive.getvalue()


def paths_listed(breakeven, **options):
    return {
        each["name"]: each["path"]
        for each in json.loads(breakeven.ok("data", "list", "--json", **options).stdout)["sets"]
    }


def test_a_dump_is_fetched_listed_verified_and_parsed(breakeven, mirror, tmp_path):
    assert set(paths_listed(breakeven, env=NO_DATA).values()) == {None}
    assert "no data set is here" in breakeven.refusal("data", "verify", env=NO_DATA)

    fetched = breakeven.ok(*mirror.fetch("enwiki"))
    assert fetched.stdout == f"enwiki: ok, in sets/enwiki/{DUMP}\n"
    assert "CC BY-SA" in fetched.stderr
    assert (tmp_path / "sets/enwiki" / DUMP).read_bytes() == PAGES
    here = {"BREAKEVEN_DATA": "sets"}
    assert paths_listed(breakeven, env=here)["enwiki"] == "sets/enwiki"
    assert breakeven.ok("data", "verify", env=here).stdout == fetched.stdout
    assert breakeven.ok("xml", f"sets/enwiki/{DUMP}", "--select", "/mediawiki/page/title").stdout == "A\n"

    breakeven.ok(*mirror.fetch("enwiki"))
    assert mirror.starts() == [0]


def test_a_broken_connection_is_taken_up_where_it_broke(breakeven, mirror):
    mirror.cuts = [1000, 50_000]
    breakeven.ok(*mirror.fetch("enwiki"))
    assert mirror.starts() == [0, 1000, 51_000]


def test_a_download_goes_on_as_long_as_it_gains(breakeven, mirror):
    mirror.cuts = [1000] * 20
    breakeven.ok(*mirror.fetch("enwiki"))
    assert mirror.starts() == list(range(0, 21_000, 1000))


def test_a_busy_server_is_waited_for(breakeven, mirror):
    mirror.cuts = [1000]
    mirror.refusals = [(429, 2), None, (503, None)]
    start = time.monotonic()
    said = breakeven.ok(*mirror.fetch("enwiki")).stderr
    assert time.monotonic() - start >= 3
    assert mirror.starts() == [0, 0, 1000, 1000]
    assert "429; trying again in 2 s" in said
    assert "503; trying again in 1 s" in said


def test_attempts_that_gain_nothing_are_counted(breakeven, mirror):
    mirror.refusals = [(503, 1)] * 10
    assert "5 attempts in a row gained nothing" in breakeven.refusal(*mirror.fetch("enwiki"))
    assert mirror.starts() == [0] * 5


def test_the_same_bytes_again_are_no_gain(breakeven, mirror):
    mirror.takes_ranges = False
    mirror.cuts = [1000] * 4  # the answer to a request for a range takes one too
    assert breakeven.ok(*mirror.fetch("enwiki")).stderr.count("trying again") == 1
    assert mirror.starts() == [0, 1000, 0, 1000, 0]


@pytest.mark.parametrize(("refusal", "message"), [((429, 86400), "try again in 86400 seconds"), ((403, 1), "403")])
def test_a_refusal_that_will_last_is_not_waited_for(breakeven, mirror, refusal, message):
    mirror.refusals = [refusal]
    assert message in breakeven.refusal(*mirror.fetch("enwiki"))
    assert mirror.starts() == [0]


def test_requests_name_the_program_and_its_version(breakeven, mirror):
    breakeven.ok(*mirror.fetch("enwiki"))
    version = breakeven.ok("--version").stdout.split()[1]
    assert mirror.agents == {f"breakeven/{version}"}


def test_a_server_without_ranges_is_asked_for_the_whole(breakeven, mirror):
    mirror.cuts = [1000]
    mirror.takes_ranges = False
    breakeven.ok(*mirror.fetch("enwiki"))
    assert mirror.starts() == [0, 1000, 0]


def test_a_killed_fetch_resumes_and_a_second_one_keeps_out(breakeven, mirror, tmp_path):
    mirror.cuts = [70_000]
    mirror.goes_on.clear()
    with breakeven.start(*mirror.fetch("enwiki")) as first:
        wait_until(lambda: mirror.starts() and [part.stat().st_size for part in tmp_path.rglob("*.part")] == [70_000])
        assert "another process is fetching enwiki" in breakeven.refusal(*mirror.fetch("enwiki"))
        first.kill()
    assert not (tmp_path / "sets/enwiki").exists()
    breakeven.ok(*mirror.fetch("enwiki"))
    assert mirror.starts() == [0, 70_000]


def test_a_wrong_download_is_not_kept(breakeven, mirror, tmp_path):
    mirror.files[DUMP_PATH] = PAGES[:-1] + b"?"
    assert "its SHA-1 is" in breakeven.refusal(*mirror.fetch("enwiki"))
    assert not (tmp_path / "sets/enwiki").exists()
    mirror.files[DUMP_PATH] = PAGES
    breakeven.ok(*mirror.fetch("enwiki"))


def test_a_damaged_copy_is_found_and_set_aside(breakeven, mirror, tmp_path):
    breakeven.ok(*mirror.fetch("enwiki"))
    (tmp_path / "sets/enwiki" / DUMP).write_bytes(b"mine")
    assert "its SHA-1 is" in breakeven.refusal("data", "verify", "enwiki", env={"BREAKEVEN_DATA": "sets"})
    breakeven.ok(*mirror.fetch("enwiki"))
    assert (tmp_path / "sets/enwiki" / DUMP).read_bytes() == PAGES
    assert (tmp_path / "sets/enwiki.old" / DUMP).read_bytes() == b"mine"


def test_one_failure_does_not_stop_the_other_sets(breakeven, mirror):
    printed = breakeven.exits(2, *mirror.fetch("bbc-news", "enwiki", "enwiki-all"))
    assert printed.stdout.startswith("enwiki: ok")
    assert "404" in printed.stderr
    assert "names no such file" in printed.stderr
    assert "wikispeedia" in breakeven.refusal(*mirror.fetch("wikispedia"))


def test_a_debian_package_is_unpacked(breakeven, mirror, tmp_path):
    files = tmp_path / "package/usr/share/unicode/cldr/common/main"
    files.mkdir(parents=True)
    for name in ("de.xml", "fr.xml"):
        (files / name).write_text("<ldml/>")
    subprocess.run(
        "tar -cJf data.tar.xz -C package . && ar rc made.deb data.tar.xz", shell=True, cwd=tmp_path, check=True
    )
    package = (tmp_path / "made.deb").read_bytes()
    for served, cause in ((package, "its 2 files have the checksum"), (package[:-50], "no whole Debian package")):
        mirror.files["/deb.debian.org/debian/pool/main/u/unicode-cldr-core/unicode-cldr-core_41-0.1_all.deb"] = served
        assert cause in breakeven.refusal(*mirror.fetch("cldr"))


def test_nothing_of_a_foreign_archive_is_written(breakeven, mirror, tmp_path):
    mirror.files[NEWS_PATH] = zipped({"bbc/sport/001.txt": "x", "bbc/../../out": "x", str(tmp_path / "out"): "x"})
    assert "this is not the catalogue's bbc-news" in breakeven.refusal(*mirror.fetch("bbc-news"))
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["bbc-news.lock"]


@pytest.mark.real_data("bbc-news")
@pytest.mark.parametrize("source", ["publisher", "copy"])
def test_an_archive_becomes_the_catalogues_set_whatever_its_readme(breakeven, mirror, tmp_path, source):
    copy = Path(paths_listed(breakeven)["bbc-news"])
    if copy.is_dir():
        files = {str(path.relative_to(copy)): path.read_bytes() for path in copy.rglob("*") if path.is_file()}
    else:
        with tarfile.open(copy) as archive:
            files = {each.name.split("/", 1)[1]: archive.extractfile(each).read() for each in archive if each.isfile()}
    files.pop("README.TXT", None)
    if source == "publisher":
        files["README.TXT"] = "The publisher may word this anew."
        path, folder = NEWS_PATH, "bbc"
    else:
        path, folder = NEWS_COPY_PATH, f"BBC-Dataset-News-Classification-{NEWS_COMMIT}/dataset/data_files"
    strays = {f"{folder}/../../out": "x", f"{folder}/sport/.DS_Store": "x", "other/file": "x"}
    mirror.files[path] = zipped({f"{folder}/{name}": contents for name, contents in files.items()} | strays)
    breakeven.ok(*mirror.fetch("bbc-news"))
    written = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {f"sets/bbc-news/{name}" for name in files} | {"sets/.downloads/bbc-news.lock"}
