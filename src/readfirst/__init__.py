"""An agent may change only text it has seen."""
