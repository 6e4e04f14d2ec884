"""Lowers the syntax tree of a Go file to facts."""
