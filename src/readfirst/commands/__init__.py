"""The `readfirst` command: one module per subcommand."""
