"""`--strict-skips`, with which a test that skips for an unexpected reason fails the run."""

import sys

import pytest

from support.outside import SHARED


def is_expected(reason):
    lacks_data = "../shared/data" in reason and not SHARED.exists()
    return lacks_data or ("endplay" in reason and sys.version_info >= (3, 14))


def judged(report, config):
    if report.skipped and config.getoption("strict_skips"):
        reason = str(report.longrepr[-1])
        if not is_expected(reason):
            report.outcome, report.longrepr = "failed", f"Not expected: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return judged((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return judged((yield), collector.config)
