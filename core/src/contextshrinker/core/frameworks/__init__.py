"""What frameworks add to the graph: routes, and the edges that run through URLs, keys and names.

A framework reads one file at a time, through `Term`s, and yields links and *ports*: half edges,
such as "this function answers GET /items" or "this line requests /items/4". `join` then pairs the
ports of all files. It is a pure function, run again whenever any file's ports change.
"""
