"""Conformance checks, which hold a plugin to its interface's promises."""

from tempre.testing.checks import Check, conformance_checks

__all__ = ["Check", "conformance_checks"]
