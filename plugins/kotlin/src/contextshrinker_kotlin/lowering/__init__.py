"""The walk of a Kotlin file, a module for each part of the syntax."""
