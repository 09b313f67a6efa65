"""The guard's ledger, and passing the calls that plainly need no check."""
