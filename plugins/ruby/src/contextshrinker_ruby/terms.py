"""The words in which the lowering speaks to the resolver and to the frameworks."""

CONSTANT = "<>"
"""Ends the name of a constant, as `Namespace.TYPE` does. A method may have the same name."""
CLASS_SIDE = "()"
"""Ends the name that `super` looks up from a class method."""

# Labels. With a full name such as `Shop::Till`, a simple name, and a top-level method's name.
FULL_NAME, SIMPLE_NAME, FUNCTION = "ruby constant ", "ruby constant named ", "ruby function "
NAMESPACE, SIMPLE_NAMESPACE = "ruby namespace ", "ruby namespace named "
"""The same for a part of a module that only holds constants. Each file of a gem may have one."""
HELPER = "ruby helper "
"""With a name that views can call, the label of that method, or of the class that offers it."""
HOST = "ruby host of "
"""With a module's simple name, the label of each class or module that includes it."""

# The flags of a class or a module with such relatives. With its id, the notes that list them.
PARENT, INCLUDE, PREPEND, EXTEND = "parent ", "include ", "prepend ", "extend "

MODULE_FUNCTION = "module function"
"""The flag of an instance method that its module answers too."""
PATCH = "patch"
"""The flag of a method that may replace a library's, so that only the library calls it."""

LEXICAL = "::"
"""Starts a specifier that lists the modules around some code, innermost first."""

# The collections whose element is known, and the operation that gives the element.
ARRAY, RELATION, ELEMENT = "Array", "ActiveRecord.Relation", "element"

CONFIGURING = "<configuring>"
"""The callee of `Job.set(...)` and `Mailer.with(...)`, whose result answers as the class does."""

# The callees of the calls by which a route, a test's request and a `render` reach the framework.
ROUTE, REQUEST, RENDER = "<route>", "<request>", "<render>"
