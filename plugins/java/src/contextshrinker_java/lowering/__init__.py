"""Lowers the syntax tree of a Java file to facts."""
