"""Turns the syntax tree of a C or C++ file into facts."""
