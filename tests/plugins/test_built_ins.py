"""Everything that wordbench ships passes the checks that a stranger's plugin faces."""

import re
from unittest import SkipTest

import pytest

from wordbench.checks import checks_of

EXCUSES = "it needs a download|the harness measures it|is not installed"


@pytest.mark.parametrize("check", checks_of("wordbench"), ids=str)
def test_built_in(check):
    try:
        check()
    except SkipTest as reason:
        if not re.search(EXCUSES, str(reason)):
            pytest.fail(f"It cannot be checked: {reason}")
        raise
