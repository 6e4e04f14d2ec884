"""The words in which the lowering speaks to the resolver and to the frameworks."""

CONSTANT = "<>"
"""Ends the name of a constant, as `Namespace.TYPE` does. A method may have the same name."""
CLASS_SIDE = "()"
"""Ends the name that `super` looks up from a class method."""

# Labels. With a full name such as `Shop::Till`, a simple name, and a top-level method's name.
FULL_NAME, SIMPLE_NAME, FUNCTION = "ruby constant ", "ruby constant named ", "ruby function "
HOST = "ruby host of "
"""With a module's simple name, the label of each class or module that includes it."""

# With the id of a class or a module, the keys of the notes that list its relatives.
PARENT, INCLUDE, PREPEND, EXTEND = "parent ", "include ", "prepend ", "extend "

MODULE_FUNCTION = "module function"
"""The flag of an instance method that its module answers too."""

LEXICAL = "::"
"""Starts a specifier that lists the modules around some code, innermost first."""

# The collections whose element is known, and the operation that gives the element.
ARRAY, RELATION, ELEMENT = "Array", "ActiveRecord.Relation", "element"

# The callees of the calls by which a route and a test's request reach the framework.
ROUTE, REQUEST = "<route>", "<request>"
