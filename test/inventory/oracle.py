"""Answers many ansible-inventory commands, read as JSON from stdin, while paying Ansible's start-up once."""
import json
import os
import sys
import tempfile

from ansible.cli.inventory import InventoryCLI
from ansible.inventory.manager import InventoryManager  # noqa: F401  (loaded before the forks)

answers = []
for case in json.load(sys.stdin):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        child = os.fork()
        if child == 0:
            os.chdir(case["cwd"])
            os.dup2(out.fileno(), 1)
            os.dup2(err.fileno(), 2)
            try:
                InventoryCLI.cli_executor(["ansible-inventory", *case["args"]])
            except SystemExit as end:
                sys.stdout.flush()
                os._exit(end.code or 0)
        status = os.waitpid(child, 0)[1]
        out.seek(0)
        err.seek(0)
        answers.append({"ok": status == 0, "stdout": out.read(), "stderr": err.read()})
json.dump(answers, sys.stdout)
