"""Many steps in one process of an installation, where a command for each would take a second."""

import subprocess
import sys

_SETUP = """
import os, sys, django
os.environ["DJANGO_SETTINGS_MODULE"] = "review.project.settings"
django.setup()
"""


def run_script(installation, code, *arguments):
    command = [sys.executable, "-c", _SETUP + code, *map(str, arguments)]
    return subprocess.run(command, env=installation.environment, capture_output=True, text=True)
