"""Reaches a lab's nodes, which have no sshd, through the control node's own ssh."""

from __future__ import annotations

import shlex
import subprocess

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.connection import ConnectionBase

DOCUMENTATION = """
name: labctl
short_description: Run tasks on the nodes of a lab
description: Runs tasks on the nodes of a lab.
options:
  host:
    description: The node's name or alias.
    default: inventory_hostname
    vars: [{name: inventory_hostname}, {name: ansible_host}, {name: ansible_ssh_host}]
  remote_user:
    description: Who logs in. The default is the node's login user.
    ini: [{section: defaults, key: remote_user}]
    env: [{name: ANSIBLE_REMOTE_USER}]
    vars: [{name: ansible_user}, {name: ansible_ssh_user}]
    cli: [{name: user}]
    keyword: [{name: remote_user}]
"""

SSH_FAILED = 255


class Connection(ConnectionBase):  # type: ignore[misc]  # ansible-core ships no type information
    transport = "labctl"
    has_pipelining = True

    def _connect(self) -> Connection:
        self._connected = True
        return self

    def is_pipelining_enabled(self, wrap_async: bool = False) -> bool:
        return not wrap_async

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        super().exec_command(cmd, in_data=in_data, sudoable=sudoable)
        user = self.get_option("remote_user")
        login = ["-l", user] if user else []
        done = subprocess.run(["ssh", "-T", *login, "--", self.get_option("host"), cmd], input=in_data or b"", capture_output=True, check=False)
        if done.returncode == SSH_FAILED and done.stderr.startswith(b"ssh:"):
            raise AnsibleConnectionFailure(done.stderr.decode(errors="replace").strip())
        return done.returncode, done.stdout, done.stderr

    def _transfer(self, command: str, path: str, data: bytes | None = None) -> bytes:
        code, output, complaint = self.exec_command(command + shlex.quote(path), in_data=data, sudoable=False)
        if code != 0:
            raise AnsibleError(f"cannot transfer {path}: {complaint.decode(errors='replace').strip()}")
        return output

    def put_file(self, in_path: str, out_path: str) -> None:
        with open(in_path, "rb") as source:
            self._transfer("cat > ", out_path, source.read())

    def fetch_file(self, in_path: str, out_path: str) -> None:
        content = self._transfer("cat ", in_path)
        with open(out_path, "wb") as target:
            target.write(content)

    def close(self) -> None:
        self._connected = False
