"""Loads a workload's file, and says where in it something went wrong."""

from __future__ import annotations

import ast
import hashlib
import inspect
import os
import sys
import traceback
import types
from pathlib import Path

from .declaration import MistakeError, Workload

OWN_FOLDER = Path(__file__).resolve().parent.parent
MODULE_NAME = "workload_file"
LONGEST_MESSAGE = 1000


def is_users(path: Path, folder: Path) -> bool:
    """True for the user's own code below `folder`, which may also hold a virtual environment, or this project."""
    is_installed = path.is_relative_to(Path(sys.prefix).resolve() / "lib") or "site-packages" in path.parts
    return path.is_relative_to(folder) and not is_installed and not path.is_relative_to(OWN_FOLDER)


def imported_files() -> list[Path]:
    # A lazy module would load itself if it were asked for an attribute.
    names = (inspect.getattr_static(module, "__file__", None) for module in list(sys.modules.values()))
    return sorted({Path(name) for name in names if isinstance(name, str) and name.startswith("/")})


class Source:
    def __init__(self, file: Path) -> None:
        self.file = file.resolve()
        # `ab` sets these two for a side that is a revision.
        self.checkout, self.worktree = (os.environ.get(name) for name in ("BREAKEVEN_CHECKOUT", "BREAKEVEN_WORKTREE"))
        own_top = next((folder for folder in self.file.parents if (folder / ".git").exists()), None)
        top = Path(self.worktree).resolve() if self.worktree else own_top
        self.folders = [self.file.parent, *([top, top / "src"] if top else [])]

    def load(self) -> Workload:
        # A revision's own code must win over an installed copy. Otherwise that may be the one with the compiled parts.
        own, *of_repository = map(str, self.folders)
        sys.path = [own, *of_repository, *sys.path] if self.worktree else [own, *sys.path, *of_repository]
        sys.argv = [str(self.file)]
        module = sys.modules[MODULE_NAME] = types.ModuleType(MODULE_NAME)
        module.__file__ = str(self.file)
        exec(compile(self.file.read_bytes(), self.file, "exec", dont_inherit=True), vars(module))
        self.require_one_revision()

        found = {id(value): value for value in vars(module).values() if isinstance(value, Workload)}
        if len(found) != 1:
            raise MistakeError(f'it has {len(found)} workloads, and needs one: workload = Workload("NAME")')
        (workload,) = found.values()
        for missing, part in (
            (workload.make_input is None, "input"),
            (workload.reference_function is None, "reference"),
            (not workload.variants, "variant"),
        ):
            if missing:
                raise MistakeError(f"no function is marked with @workload.{part}")
        return workload

    def checksum(self) -> str:
        """Of the file, and of what it has imported from its folder or its repository."""
        digest = hashlib.sha256()
        for path in imported_files():
            if self.owns(path) and path.is_file():
                digest.update(hashlib.sha256(path.read_bytes()).digest())
        return digest.hexdigest()[:16]

    def owns(self, path: Path) -> bool:
        return path == self.file or any(is_users(path, folder) for folder in self.folders)

    def require_one_revision(self) -> None:
        """Code from the working tree, as an editable install brings in, would be the same on both sides of `ab`."""
        if not self.checkout or not self.worktree:
            return
        checkout, worktree = Path(self.checkout).resolve(), Path(self.worktree).resolve()
        for path in map(Path.resolve, imported_files()):
            if is_users(path, checkout) and not path.is_relative_to(worktree):
                raise MistakeError(
                    f"{path.relative_to(checkout)} comes from your working tree, and not from the revision. Commit it "
                    "in both revisions, in the workload's folder, the repository's top or its src/"
                )

    def explain(self, error: BaseException) -> str:
        """One line: FILE:LINE: the cause. The line is the last in the user's own code that was running."""
        frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        cause = str(error) if isinstance(error, MistakeError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno))
            cause = f"{type(error).__name__}: {error.msg}"
        if isinstance(error, MistakeError) and (code := getattr(error.function, "__code__", None)):
            frames.append((code.co_filename, line_of_def(code)))
            cause = f"{code.co_name}: {cause}"
        places = [f"{Path(name).name}:{line}" for name, line in frames if self.owns(Path(name))]
        return f"{places[-1] if places else self.file.name}: {' '.join(cause.split())}"[:LONGEST_MESSAGE]


def line_of_def(code: types.CodeType) -> int:
    """A function's code starts at its first decorator."""
    if not Path(code.co_filename).is_file():
        return code.co_firstlineno
    for node in ast.walk(ast.parse(Path(code.co_filename).read_bytes())):
        if isinstance(node, ast.FunctionDef) and code.co_firstlineno in (each.lineno for each in node.decorator_list):
            return node.lineno
    return code.co_firstlineno
