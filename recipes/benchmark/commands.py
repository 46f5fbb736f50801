"""Running hmmrec's commands. A child's peak memory starts from its parent's, so this imports nothing large."""

import os
import subprocess
import sys
import time


def started(*arguments, log=None, **environment):
    command = [sys.executable, "-m", "hmmrec", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log, env=os.environ | environment)


def run_command(*arguments, log=None, **environment):
    """The wall seconds and the peak resident megabytes of one command."""
    start = time.perf_counter()
    _, status, usage = os.wait4(started(*arguments, log=log, **environment).pid, 0)
    if status:
        raise SystemExit(f"hmmrec {arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024
