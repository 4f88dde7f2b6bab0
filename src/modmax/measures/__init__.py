"""What is asked of a `Modules`."""
