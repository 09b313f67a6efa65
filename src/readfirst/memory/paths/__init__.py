"""The files that memory names, and what has become of them."""
