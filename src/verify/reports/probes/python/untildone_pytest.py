"""A pytest plugin. PYTEST_DONT_REWRITE"""

import os
import sys

from untildone_channel import ONLY, claim

RUNS_NO_TESTS = {"-h", "--help", "-V", "--version", "--co", "--collect-only", "--fixtures", "--markers"}


def attach(config_module):
    # Not PYTEST_PLUGINS: a command that replaced PYTHONPATH would then fail to start.
    config_module.default_plugins = (*config_module.default_plugins, __name__)


def pytest_addoption(pluginmanager):
    record = RUNS_NO_TESTS.isdisjoint(sys.argv) and claim("pytest")
    if record:
        pluginmanager.register(_plugin(record), "untildone")


def _plugin(record):
    # Only now, because this module is loaded while pytest is still importing itself.
    import pytest

    class Plugin:
        root = os.getcwd()
        outcomes = {}

        @pytest.hookimpl(hookwrapper=True)
        def pytest_load_initial_conftests(self, early_config):
            early_config.add_cleanup(record.close)
            error = (yield).excinfo
            if error:
                record.load_error(str(getattr(error[1], "path", "conftest.py")), str(error[1]))

        @pytest.hookimpl(tryfirst=True)
        def pytest_configure(self, config):
            self.root = str(getattr(config, "rootpath", None) or config.rootdir)
            # The workers of xdist read the arguments and the configuration afresh.
            if config.option.maxfail and "--" not in config.invocation_params.args:
                arguments = (*config.invocation_params.args, "--maxfail=0")
                object.__setattr__(config.invocation_params, "args", arguments)
            config.option.maxfail = 0
            # By default one file that does not load stops all the others.
            config.option.continue_on_collection_errors = True

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, config, items):
            if ONLY:
                chosen = [item for item in items if self.name(item.nodeid) == (ONLY.get("file"), ONLY["title"])]
                items[:] = chosen or items

        def pytest_collectreport(self, report):
            if report.failed:
                record.load_error(self.name(report.nodeid)[0], _explain(report))

        def pytest_runtest_logreport(self, report):
            outcome = self.outcomes.setdefault(report.nodeid, {"status": "passed"})
            if report.outcome == "rerun":
                del self.outcomes[report.nodeid]
            elif report.failed and outcome["status"] != "failed":
                crash = getattr(report.longrepr, "reprcrash", None)
                place = crash and "%s:%s" % (crash.path, crash.lineno)
                outcome.update(status="failed", message=_explain(report), place=place)
            elif (report.skipped or hasattr(report, "wasxfail")) and outcome["status"] == "passed":
                # A subtest that skips itself does not speak for its test.
                if not hasattr(report, "context"):
                    outcome["status"] = "skipped"
            # A worker of xdist that dies reports no teardown.
            if report.when not in ("setup", "call") and self.outcomes.pop(report.nodeid, None):
                file, title = self.name(report.nodeid)
                record.test(title=title, file=file, **outcome)

        def name(self, node_id):
            path, _, title = node_id.partition("::")
            names, bracket, parameters = title.partition("[")
            return os.path.normpath(os.path.join(self.root, path)), names.replace("::", " > ") + bracket + parameters

    return Plugin()


def _explain(report):
    """The lines that say what went wrong, then the places that led there."""
    text = report.longreprtext
    lines = text.splitlines()
    errors = [line[1:].strip() for line in lines if line.startswith("E ")]
    places = [line for line in lines if ".py:" in line and not line.startswith(("E ", " "))]
    return "\n".join(errors + places) if errors else text
