"""The templates of Vue, Svelte, Astro and Angular.

`holes.py` finds the code in a template, `markup.py` parses the HTML around it, and a reader for
each framework hands that code to the script's walk, with the template's variables in scope.
"""
