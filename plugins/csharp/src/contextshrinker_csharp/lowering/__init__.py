"""The walk of a C# file, a module for each part of the syntax."""
