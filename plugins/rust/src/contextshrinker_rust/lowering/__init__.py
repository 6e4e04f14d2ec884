"""Turns the syntax tree of a Rust file into facts."""
