"""Python imports this as it starts. It does next to nothing until pytest or unittest is imported."""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
PROBES = {"_pytest.config": "untildone_pytest", "unittest.runner": "untildone_unittest"}


def load(name):
    sys.path.insert(0, HERE)
    try:
        return __import__(name)
    finally:
        sys.path.remove(HERE)


class Finder:
    """Lets the other finders find a runner's module, and hands it to our probe once it has run."""

    def find_spec(self, name, path, target=None):
        if name not in PROBES:
            return None
        others = [each for each in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(each, "find_spec")]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
        if spec and hasattr(spec.loader, "exec_module"):
            execute = spec.loader.exec_module

            def exec_module(module):
                execute(module)
                if module.__name__ == name:
                    load(PROBES[name]).attach(module)

            spec.loader.exec_module = exec_module
        return spec


def restore_shims():
    """The shim that started this process took itself off PATH, and a script may go on to start a runner."""
    shims = os.path.join(os.path.dirname(HERE), "bin")
    path = os.environ.get("PATH")
    if path and shims not in path.split(os.pathsep):
        os.environ["PATH"] = shims + os.pathsep + path


def run_the_one_we_hide():
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        pass
    finally:
        sys.modules.setdefault(__name__, ours)


sys.path[:] = [entry for entry in sys.path if entry != HERE]
if sys.version_info >= (3, 6):
    sys.meta_path.insert(0, Finder())
    restore_shims()
    run_the_one_we_hide()
