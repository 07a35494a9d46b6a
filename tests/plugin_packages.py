"""Third-party packages for tests, installed outside the environment."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tempre.plugins import registry
from tempre.plugins.kinds import KINDS


def pip_install(site, *packages):
    """Builds each package's wheel and installs it, without a network."""
    flags = ["--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"]
    command = [sys.executable, "-m", "pip", "install", "-q", *flags, "--target", site, *packages]
    subprocess.run(command, check=True)


def write_installed(site, package, kind, name, source):
    """What pip leaves behind for a package of one module, whose class `Plugin` is registered."""
    module = package.replace("-", "_")
    (info := site / f"{module}-1.2.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.2\n")
    (info / "entry_points.txt").write_text(f"[{KINDS[kind].group}]\n{name} = {module}:Plugin\n")
    (site / f"{module}.py").write_text(source)


def forget_plugins():
    registry.entry_points.cache_clear()
    registry.plugin_class.cache_clear()


@contextmanager
def visible(site):
    """This process and its children see the packages in `site`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        patch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
        forget_plugins()
        try:
            yield
        finally:
            forget_plugins()
            for name, module in list(sys.modules.items()):
                if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(site)):
                    del sys.modules[name]
