"""The command that measures one experiment of a run again."""

from __future__ import annotations

import shlex

from .results import Experiment, Run

# These say where and in which parts a run was stored, and not what it measured.
OPTIONS_LEFT_OUT = ("--out", "--shard")
FLAGS = ("--no-report", "--timeline", "--dry-run", "--energy", "--headline")


def repeat_command(run: Run, experiment: Experiment) -> str:
    """Empty if the run does not say which of its commands measured the experiment."""
    commands = run.record["commands"]
    command = experiment.record.get("command") or (commands[0] if len(commands) == 1 else [])
    if command[1:2] not in (["run"], ["reproduce"]):
        return ""
    targets, options = [], []
    words = iter(command[2:])
    for word in words:
        if not word.startswith("--"):
            targets.append(word)
            continue
        option = [word] if word in FLAGS or "=" in word else [word, next(words, "")]
        if word != "--no-report" and word.partition("=")[0] not in OPTIONS_LEFT_OUT:
            options += option
    if command[1] == "reproduce" and not any(target.endswith(".toml") for target in targets):
        targets = [experiment.name]
    return shlex.join([*command[:2], *targets, *options])
