"""The library within a program that has started MPI itself."""

from pathlib import Path

from support import BUILD, Program, on_ranks


def lines_of_caller(breakeven: Program, folder: Path, mode: str, ranks: int) -> list[str]:
    options = on_ranks(breakeven, ranks)
    return Program(BUILD / "tests/mpi_caller", folder).ok(mode, timeout=120, **options).stdout.splitlines()


def test_two_groups_work_apart_and_leave_the_callers_messages_alone(breakeven: Program, tmp_path: Path) -> None:
    assert sorted(lines_of_caller(breakeven, tmp_path, "groups", 5)) == [
        "0 got 1000",
        "0 got 1002",
        "0 got 1004",
        "0 has 101 elements",
        "0 has 101 elements",
        "0 is 0 of 3, after 0, on host 0",
        "1 got 1001",
        "1 got 1003",
        "1 has 201 elements",
        "1 has 201 elements",
        "1 is 0 of 2, after 1, on host 0",
        "2 is 1 of 3, after 0, on host 0",
        "3 is 1 of 2, after 1, on host 0",
        "4 is 2 of 3, after 0, on host 0",
    ]


def test_the_caller_starts_and_ends_mpi(breakeven: Program, tmp_path: Path) -> None:
    assert lines_of_caller(breakeven, tmp_path, "lifetime", 1) == [
        "a World takes a communicator only between MPI_Init and MPI_Finalize",
        "the communicator is MPI_COMM_NULL: make the World only on the ranks that belong to it",
        "the caller finalises",
        "MPI has been finalised, and a process cannot start it again",
    ]
