"""PowerShell: its syntax tree, its values and its cmdlets."""
