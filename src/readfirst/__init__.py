"""An agent may change only text it has seen."""

__version__ = "0.5.0"
