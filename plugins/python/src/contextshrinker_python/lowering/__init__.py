"""Python's syntax, lowered to facts. `PythonFile` walks, and each other module is one subject."""
