import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "suite", sorted(Path(__file__).parent.glob("*.plt")), ids=lambda path: path.stem
)
def test_the_plunit_suite_passes_without_a_warning(suite):
    options = ["-f", "none", "--on-error=status", "--on-warning=status"]
    result = subprocess.run(
        ["swipl", *options, "-g", "run_tests", "-t", "halt", suite],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "passed" in result.stdout + result.stderr
