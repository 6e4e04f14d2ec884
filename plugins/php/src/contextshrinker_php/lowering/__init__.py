"""PHP's syntax, lowered to facts. `PhpFile` walks, and each other module is one subject."""
