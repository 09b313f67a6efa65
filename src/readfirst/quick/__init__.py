"""What runs on every hook call. It imports only built-in modules, and itself."""
