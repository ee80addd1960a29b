"""The real `threadqa serve`, in a process of its own, against the stand-in."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path

from bot.slack.manifest import EVENTS_PATH


class BotProcess:
    def __init__(self, slack, environment=None, transport="socket", command=None):
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith("SLACK_") and name != "PORT"
        }
        self._slack, self._transport, self._lines = slack, transport, []
        self.process = subprocess.Popen(
            command or [Path(sys.executable).with_name("threadqa"), "serve"],
            env=inherited | (environment or {}) | slack.environment(transport),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def log(self):
        return "".join(self._lines)

    @property
    def url(self):
        return re.search(r"Listening on (http://[\d.]+:\d+)", self.log)[1]

    def wait_until_ready(self, timeout=300):
        self._slack.wait_for(lambda: "Ready" in self.log or not self._reader.is_alive(), timeout)
        assert "Ready" in self.log, self.log
        if self._transport == "http":
            self._slack.request_url = self.url + EVENTS_PATH
        return self

    def kill(self):
        self.process.kill()
        self._reap()

    def terminate(self):
        """Gives the exit status."""
        self.process.terminate()
        return self._reap()

    def _reap(self):
        status = self.process.wait(60)
        self._reader.join()
        return status

    def _read(self):
        with self.process.stdout as output:
            for line in output:
                self._lines.append(line)
