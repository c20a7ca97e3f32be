"""Execute a `Plan`, check it, publish it, and keep the ledger of runs."""
