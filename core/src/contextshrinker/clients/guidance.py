"""What `init` tells an agent in its instructions."""

GUIDANCE = """\
## Finding code with contextshrinker

Ask contextshrinker in place of grep and of reading files. Its index is always current. Use its MCP
tools, or else the same questions in a shell. One question, of the right kind, is mostly enough:

- How a feature runs from end to end, across HTTP and queues too: `get_call_chain`, or
  `contextshrinker call-chain "WORDS"`, with words and likely names from its start, middle and end.
  For one function, `call-chain NAME [--direction callees] [--to NAME]`
- Where is X done, or what causes this bug: `search_code`, or `contextshrinker search-code "TEXT"`.
  Give the words and names that the faulty code likely uses. Paste an error or a trace whole.
  It shows the lines that matter: if they explain the fault, answer from them. If not, read just
  the likeliest function, by its name.
- Every line that a rename or a new argument must touch: `get_uses`, or `contextshrinker uses NAME`
- What a change breaks, and the tests to run: `get_impact`, or `contextshrinker impact [NAME]`
- Read functions or lines: `get_symbol`, or `contextshrinker symbol NAME path:FROM-TO ...`
- Outline a file, or map a folder: `get_file_structure`, or `contextshrinker structure PATH`

Replies quote the files as they are now, and every call in them is proven unless it says "possible",
so do not read or grep again to confirm one. "Complete" covers every file that is not ignored."""

# As format version 1 stored it. It is replaced by `init`, and taken out by `init --undo`.
VERSION_1 = """\
## Finding code with contextshrinker

Ask contextshrinker before reading whole files: it answers from a call graph that is kept current.
Use its MCP tools, or else the same questions in a shell:

- How does X work: `search_code`, or `contextshrinker search-code "QUESTION"`
- One declaration, with its callers and callees: `get_symbol`, or `contextshrinker symbol NAME`
- Who calls it: `get_call_chain`, or `contextshrinker call-chain NAME`
- Outline of a file or folder: `get_file_structure`, or `contextshrinker structure PATH`
- What a change can break, and which tests to run: `get_impact`, or `contextshrinker impact`

For every textual match of a string, grep is the right tool."""
