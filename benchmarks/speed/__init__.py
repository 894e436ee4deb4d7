"""printroom beside the alternatives. Each module has a `measure(bench)` that yields lines of the table."""
