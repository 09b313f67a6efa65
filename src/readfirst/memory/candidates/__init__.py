"""`readfirst dedup`: proposed notes, checked against each other and against memory."""
