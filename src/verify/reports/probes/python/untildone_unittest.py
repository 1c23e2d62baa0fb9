"""Follows unittest's text runner, which Django and many scripts use too."""

import os
import sys

from untildone_channel import ONLY, claim

STARTED_IN = os.getcwd()


def attach(runner_module):
    runner_class = runner_module.TextTestRunner
    run = runner_class.run

    def run_and_record(runner, suite):
        record = claim("unittest")
        if not record:
            return run(runner, suite)
        make_result = runner._makeResult
        runner._makeResult = lambda: _followed(make_result(), record)
        runner.failfast = False
        # Django's parallel suite has a switch of its own.
        if hasattr(suite, "failfast"):
            suite.failfast = False
        try:
            return run(runner, _alone(suite))
        finally:
            del runner._makeResult
            record.close()

    runner_class.run = run_and_record


def _followed(result, record):
    """Reads each test's outcome off the result's own lists, whatever class keeps them."""
    lists = {
        "errors": "failed",
        "failures": "failed",
        "unexpectedSuccesses": "failed",
        "skipped": "skipped",
        "expectedFailures": "skipped",
    }
    seen = dict.fromkeys(lists, 0)

    def news():
        for name, status in lists.items():
            entries = getattr(result, name)[seen[name] :]
            seen[name] += len(entries)
            for entry in entries:
                test, text = entry if isinstance(entry, tuple) else (entry, "It was expected to fail, and passed.")
                yield test, status, text

    def report_fixtures():
        """What failed between tests, such as setUpClass."""
        for holder, status, text in news():
            if status == "failed":
                record.load_error(_file_of(holder.id().partition("(")[2].rstrip(")")), holder.id() + "\n" + text)

    def report(test):
        # A subtest that skips itself does not speak for its test.
        entries = [(status, text) for each, status, text in news() if status == "failed" or each is test]
        message = "\n".join(text for status, text in entries if status == "failed")
        if type(test).__module__ == "unittest.loader":
            if message:
                record.load_error(_file_of(test._testMethodName), message)
            return
        file, title = _name(test)
        status = "failed" if message else "skipped" if entries else "passed"
        record.test(title=title, file=file, status=status, message=message or None)

    _before(result, "startTest", lambda test: report_fixtures())
    _before(result, "stopTest", report)
    _before(result, "printErrors", report_fixtures)
    return result


def _before(result, method, action):
    original = getattr(result, method)

    def both(*args):
        action(*args)
        return original(*args)

    setattr(result, method, both)


def _name(test):
    doctest = getattr(test, "_dt_test", None)
    if doctest:
        return doctest.filename and os.path.join(STARTED_IN, doctest.filename), doctest.name + " (doctest)"
    module = type(test).__module__
    title = test.id()
    if title.startswith(module + "."):
        title = title[len(module) + 1 :].replace(".", " > ")
    return _file_of(module), title


def _file_of(name):
    """The file of a dotted name, which may go on past its module, or be of one that failed to import."""
    parts = name.split(".")
    for length in range(len(parts), 0, -1):
        loaded = getattr(sys.modules.get(".".join(parts[:length])), "__file__", None)
        stems = [os.path.join(STARTED_IN, folder, *parts[:length]) for folder in sys.path]
        guesses = (stem + end for stem in stems for end in (".py", "/__init__.py"))
        found = loaded or next(filter(os.path.isfile, guesses), None)
        if found:
            return os.path.join(STARTED_IN, found)
    return name


def _alone(suite):
    if not ONLY or hasattr(suite, "subsuites"):
        return suite
    chosen = [test for test in _tests_in(suite) if _name(test) == (ONLY.get("file"), ONLY["title"])]
    return sys.modules["unittest"].TestSuite(chosen) if chosen else suite


def _tests_in(suite):
    if hasattr(suite, "__iter__"):
        for child in suite:
            yield from _tests_in(child)
    elif hasattr(suite, "id"):
        yield suite
