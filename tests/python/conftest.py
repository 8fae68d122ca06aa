import tarfile
from os import environ
from pathlib import Path

import pytest


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture(scope="session")
def real_files():
    """Returns the files of a data set, by their names."""

    def read(name):
        folders = environ["BREAKEVEN_DATA"].split(":")
        path = next(path for folder in folders for path in Path(folder).glob(f"{name}*"))
        if path.is_dir():
            return {str(file.relative_to(path)): file.read_bytes() for file in path.rglob("*") if file.is_file()}
        with tarfile.open(path) as archive:
            return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}

    return read
