"""What only the catch-up, the audit and `status` need of the rule. No disk, no client."""
