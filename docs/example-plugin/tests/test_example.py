import pytest

from tempre.testing import conformance_checks

PLUGINS = {"constraints": "share", "decoder": "milp", "scorer": "word-gru", "corpus": "recipes"}
CHECKS = [
    pytest.param(check, id=f"{name}-{check}")
    for kind, name in PLUGINS.items()
    for check in conformance_checks(kind, name)
]


@pytest.mark.parametrize("check", CHECKS)
def test_conforms(check):
    check()
