"""Renders many templates in one process, the way Ansible's template action does.

Reads a JSON list of templates on stdin, with the variables of vars.yml, and prints a result for each.
"""

import json
import os
import sys

from ansible.module_utils.common.text.converters import to_text
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar, trust_as_template

init_plugin_loader()
loader = DataLoader()
variables = {"ansible_managed": "Ansible managed", **loader.load_from_file("vars.yml", trusted_as_template=True)}
variables["ansible_search_path"] = [os.getcwd()]
base = Templar(loader=loader)


def render(text):
    templar = base.copy_with_new_env(searchpath=["templates", "."], available_variables=dict(variables))
    try:
        result = templar.template(trust_as_template(text), escape_backslashes=False)
        return {"text": "" if result is None else to_text(result)}
    except Exception as error:
        return {"error": str(error)[:300]}


json.dump([render(text) for text in json.load(sys.stdin)], sys.stdout)
