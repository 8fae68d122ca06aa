"""What a workload's file imports. docs/python-workloads.md describes it."""

from .declaration import Workload

__all__ = ["Workload"]
