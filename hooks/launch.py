"""Runs the hook from the plugin's own source. Only its dependencies are installed."""

import os
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
sys.path.insert(0, os.path.join(ROOT, "src"))

from readfirst import hook  # noqa: E402

hook.main(plugin_root=ROOT)
