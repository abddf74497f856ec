"""Writes what a run does as labctl's events, one JSON object a line.

Where an event names a node, this writes the host's address, which labctl then looks up.
"""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Any

from ansible import context
from ansible.errors import AnsibleError
from ansible.plugins.callback import CallbackBase
from ansible.template import Templar

if TYPE_CHECKING:
    from ansible.executor.stats import AggregateStats
    from ansible.executor.task_result import CallbackTaskResult
    from ansible.playbook.play import Play
    from ansible.playbook.task import Task

DOCUMENTATION = """
name: labctl_events
type: aggregate
short_description: Report a run to labctl's grader
description: Reports a run to labctl's grader.
"""

ON_CONTROLLER = frozenset([
    "add_host", "assert", "debug", "fail", "group_by", "include_role", "include_tasks", "include_vars", "meta", "pause",
    "set_fact", "set_stats", "validate_argument_spec",
])
COMMANDS = frozenset(["command", "raw", "script", "shell"])


def part(result: CallbackTaskResult, name: str) -> Any:
    """ansible-core 2.19 made a result's parts public, and deprecated their old names."""
    return getattr(result, name) if hasattr(type(result), name) else getattr(result, "_" + name)


def position(path: str | None) -> dict[str, str | int]:
    file, _, line = (path or "").rpartition(":")
    return {"file": file, "line": int(line)} if line.isdigit() else {}


def rescued(task: Task) -> bool:
    """Reports whether a block around the task has a rescue for it."""
    child, block = task, task._parent
    while block is not None:
        if getattr(block, "rescue", None) and any(item._uuid == child._uuid for item in block.block):
            return True
        child, block = block, getattr(block, "_parent", None)
    return False


class CallbackModule(CallbackBase):  # type: ignore[misc]  # ansible-core ships no type information
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "labctl_events"
    CALLBACK_NEEDS_ENABLED = False

    play: Play

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)
        self.addresses: dict[str, str] = {}
        self.unmatched: list[dict[str, object]] = []

    def emit(self, **event: object) -> None:
        with open(os.environ["LABCTL_EVENTS"], "a", encoding="utf-8") as events:
            events.write(json.dumps(event, default=str) + "\n")

    def locate(self, name: str, task: Task) -> tuple[str, bool]:
        """Returns a host's address, and whether its connection is local."""
        manager = self.play.get_variable_manager()
        host = manager._inventory.get_host(name)
        known = manager.get_vars(play=self.play, host=host, task=task) if host else {}
        templar = Templar(loader=self.play.get_loader(), variables=known)

        def setting(variable: str) -> str:
            try:
                return str(templar.template(known.get(variable)) or "")
            except AnsibleError:  # the task has failed for it too
                return ""

        connection = setting("ansible_connection") or str(task.connection)
        return setting("ansible_host") or setting("ansible_ssh_host") or name, connection.endswith("local")

    def report(self, result: CallbackTaskResult, outcome: str, ignored: bool = False) -> None:
        task, host, values = part(result, "task"), part(result, "host").get_name(), part(result, "result")
        module = task.action.rsplit(".", 1)[-1]
        self.addresses[host], local = self.locate(host, task)
        target = self.addresses[host]
        if task.delegate_to:
            target, local = self.locate(str(task.delegate_to), task)
        acted = module not in ON_CONTROLLER and outcome not in ("skipped", "unreachable")
        items = [item for item in values.get("results", []) if isinstance(item, dict)] if task.loop or task.loop_with else []
        paths = [source.get(key) for source in [values, task.args, *items] for key in ("dest", "path")]
        command = values.get("cmd") or task.args.get("_raw_params") or task.args.get("cmd") or ""
        if any("censored" in source for source in [values, *items]):  # no_log hides the result, but not the task's arguments
            command = ""
        self.emit(task={
            "play": self.play.get_name(), "name": task.get_name(include_role_fqcn=False).split(" : ", 1)[-1] if task._role else task.get_name(),
            "role": task._role.get_name() if task._role else "", "module": "setup" if module == "gather_facts" else module,
            "handler": type(task).__name__ == "Handler", "at": position(task.get_path()),
            "host": host, "node": self.addresses[host], "ran_on": ("control" if local else target) if acted else "",
            "outcome": outcome, "module_changed": outcome == "changed" or acted and module in COMMANDS,
            "overridden": bool(task.changed_when), "ignored": bool(ignored), "check_mode": bool(task.check_mode),
            "message": str(values.get("msg") or (values.get(str(task.args.get("var")), "") if module == "debug" else "")),
            "paths": sorted({str(path) for path in paths if isinstance(path, str)}) if acted else [],
            "command": (" ".join(map(str, command)) if isinstance(command, list) else str(command)) if module in COMMANDS else "",
        })

    def v2_playbook_on_play_start(self, play: Play) -> None:
        self.play = play

    def v2_playbook_on_no_hosts_matched(self) -> None:
        self.unmatched.append({"message": ",".join(map(str, self.play.hosts)), "at": position(self.play.get_path())})

    def v2_runner_on_ok(self, result: CallbackTaskResult) -> None:
        self.report(result, "changed" if part(result, "result").get("changed") else "ok")

    def v2_runner_on_failed(self, result: CallbackTaskResult, ignore_errors: bool = False) -> None:
        self.report(result, "failed", ignore_errors or rescued(part(result, "task")))

    def v2_runner_on_skipped(self, result: CallbackTaskResult) -> None:
        self.report(result, "skipped")

    def v2_runner_on_unreachable(self, result: CallbackTaskResult) -> None:
        self.report(result, "unreachable", part(result, "task").ignore_unreachable)

    def v2_playbook_on_stats(self, stats: AggregateStats) -> None:
        hosts = []
        for host in sorted(stats.processed):
            counts = stats.summarize(host)
            hosts.append({"host": host, "node": self.addresses.get(host, host), "failed": counts.pop("failures"), **counts})
        self.emit(recap={"hosts": hosts, "unmatched": self.unmatched,
                         "check_mode": bool(context.CLIARGS.get("check")), "diff_mode": bool(context.CLIARGS.get("diff"))})
