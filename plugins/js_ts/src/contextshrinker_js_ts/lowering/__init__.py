"""Lowers a JavaScript or TypeScript file to facts. `walk.py` names the parts."""
