"""Turns the syntax tree of a Ruby file into facts."""
