"""What the probes under Python share: the way out for results, and the way to hide from the tests."""

import json
import os
import time

MAX_TEXT = 8000
SCRATCH = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

with open(os.path.join(SCRATCH, "watch.json"), encoding="utf-8") as stream:
    WATCH = json.load(stream)

ONLY = WATCH.get("only")
# Tests patch these.
_write, _dumps = os.write, json.dumps
_busy = False


class Recorder:
    def __init__(self, runner):
        name = "%d-%d.records" % (time.time() * 1000, os.getpid())
        self._file = os.open(os.path.join(SCRATCH, "results", name), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        self._record("runner", name=runner)

    def test(self, **fields):
        self._record("test", **fields)

    def load_error(self, file, message):
        self._record("load-error", file=file, message=message)

    def close(self):
        global _busy
        _busy = False
        os.close(self._file)

    def _record(self, kind, **fields):
        message = fields.get("message")
        if message and len(message) > MAX_TEXT:
            fields["message"] = message[: MAX_TEXT // 2] + "\n" + message[-MAX_TEXT // 2 :]
        record = {key: value for key, value in fields.items() if value is not None}
        record["is"] = kind
        # Unbuffered, as the process may be killed or may call os._exit.
        _write(self._file, (_dumps(record) + "\n").encode())


def claim(runner):
    """Makes the caller the one that reports. Gives None inside a runner that does so already."""
    global _busy
    if _busy:
        return None
    _busy = True
    _withdraw()
    return Recorder(runner)


def _withdraw():
    """Hides the probes from the tests, which may start runners of their own."""
    for name, entry in (("PATH", WATCH["bin"]), ("PYTHONPATH", WATCH["python"])):
        _set(name, os.pathsep.join(each for each in os.environ.get(name, "").split(os.pathsep) if each != entry))
    _set("NODE_OPTIONS", os.environ.get("NODE_OPTIONS", "").replace(WATCH["preload"], "").strip())


def _set(name, value):
    if value:
        os.environ[name] = value
    else:
        os.environ.pop(name, None)
