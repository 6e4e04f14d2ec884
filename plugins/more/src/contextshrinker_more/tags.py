"""Each language's tags query. No two patterns of one query may give a name different tags."""

BASH = """
(function_definition name: (word) @name) @definition.function
(program (variable_assignment name: (variable_name) @name) @definition.variable)
(program (declaration_command (variable_assignment name: (variable_name) @name))
  @definition.variable)
(command_name (word) @name) @reference.call
"""

_DEFINES = '"def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate"'
# The head of a definition is written as a call, so calls are told by where they stand.
ELIXIR = f"""
(call target: (identifier) @keyword (arguments . (alias) @name)
  (#any-of? @keyword "defmodule" "defprotocol" "defimpl")) @definition.module
(call target: (identifier) @keyword
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)]
      operator: "when")])
  (#any-of? @keyword {_DEFINES})) @definition.clause
(source (call target: (identifier) @name) @reference.call)
(do_block (call target: (identifier) @name) @reference.call)
(else_block (call target: (identifier) @name) @reference.call)
(body (call target: (identifier) @name) @reference.call)
(block (call target: (identifier) @name) @reference.call)
(pair value: (call target: (identifier) @name) @reference.call)
(list (call target: (identifier) @name) @reference.call)
(tuple (call target: (identifier) @name) @reference.call)
(interpolation (call target: (identifier) @name) @reference.call)
(binary_operator right: (call target: (identifier) @name) @reference.call)
(binary_operator left: (call target: (identifier) @name) @reference.call
  operator: ["|>" "+" "-" "*" "/" "++" "<>" "==" "!=" "<" ">" "&&" "||" "and" "or" "in"])
(call target: (_) @keyword (arguments (call target: (identifier) @name) @reference.call)
  (#not-any-of? @keyword {_DEFINES}))
(binary_operator operator: "|>" right: (identifier) @name @reference.call)
(call target: (dot right: (identifier) @name)) @reference.member
"""

HCL = """
(config_file (body (block (identifier) @keyword (string_lit (template_literal) @name) .
  (block_start) (#any-of? @keyword "variable" "output")) @definition.variable))
(config_file (body (block (identifier) @keyword . (string_lit (template_literal) @name) .
  (block_start) (#not-any-of? @keyword "variable" "output")) @definition.struct))
(config_file (body (block (string_lit (template_literal) @owner) .
  (string_lit (template_literal) @name) . (block_start)) @definition.struct))
(block (identifier) @keyword (body (attribute (identifier) @name) @definition.variable)
  (#eq? @keyword "locals"))
(function_call (identifier) @name) @reference.member
(get_attr (identifier) @name) @reference.attribute
"""

LUA = """
(function_declaration name: (identifier) @name) @definition.function
(function_declaration name: (_ table: (_) @owner (identifier) @name .)) @definition.method
(assignment_statement (variable_list . name: (identifier) @name)
  (expression_list . value: (function_definition))) @definition.function
(assignment_statement
  (variable_list . name: (dot_index_expression table: (_) @owner field: (identifier) @name))
  (expression_list . value: (function_definition))) @definition.method
(field name: (identifier) @name value: (function_definition)) @definition.method
(function_call name: (identifier) @name) @reference.call
(function_call name: [(dot_index_expression field: (identifier) @name)
  (method_index_expression method: (identifier) @name)]) @reference.member
"""

# A method is named by the first part of its selector.
OBJECTIVE_C = """
(class_interface . (identifier) @name) @definition.interface
(protocol_declaration . (identifier) @name) @definition.interface
(class_implementation . (identifier) @name) @definition.class
(method_declaration (method_type) . (identifier) @name) @definition.method
(method_definition (method_type) . (identifier) @name) @definition.method
(property_declaration (struct_declaration (struct_declarator
  [(identifier) @name (pointer_declarator declarator: (identifier) @name)]))) @definition.field
(function_definition declarator: [
  (function_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))])
  @definition.function
(struct_specifier name: (type_identifier) @name body: (_)) @definition.struct
(enum_specifier name: (type_identifier) @name body: (_)) @definition.enum
(type_definition declarator: (type_identifier) @name) @definition.type
(call_expression function: (identifier) @name) @reference.call
(message_expression receiver: (_) . method: (identifier) @name) @reference.member
"""

SCALA = """
(class_definition name: (_) @name) @definition.class
(trait_definition name: (_) @name) @definition.interface
(object_definition name: (_) @name) @definition.module
(enum_definition name: (_) @name) @definition.enum
(simple_enum_case name: (_) @name) @definition.field
(full_enum_case name: (_) @name) @definition.class
(type_definition name: (_) @name) @definition.type
(function_definition name: (_) @name) @definition.function
(function_declaration name: (_) @name) @definition.function
(template_body [(val_definition pattern: (identifier) @name)
  (var_definition pattern: (identifier) @name)] @definition.field)
(compilation_unit (val_definition pattern: (identifier) @name) @definition.variable)
(call_expression function: [(identifier) @name (generic_function function: (identifier) @name)])
  @reference.call
(instance_expression (type_identifier) @name) @reference.call
(field_expression field: (identifier) @name) @reference.member
(extends_clause type: (type_identifier) @name) @reference.type
"""

SQL = """
(create_table (object_reference name: (identifier) @name)) @definition.struct
(create_view (object_reference name: (identifier) @name)) @definition.struct
(create_materialized_view (object_reference name: (identifier) @name)) @definition.struct
(create_type (object_reference name: (identifier) @name)) @definition.type
(create_table (column_definitions (column_definition name: (identifier) @name) @definition.field))
(create_function (object_reference name: (identifier) @name) . (function_arguments))
  @definition.function
(create_procedure (object_reference name: (identifier) @name) . (function_arguments))
  @definition.function
(create_trigger (keyword_trigger) . (object_reference name: (identifier) @name))
  @definition.function
(create_trigger [(keyword_function) (keyword_procedure)] .
  (object_reference name: (identifier) @name) @reference.call)
(invocation (object_reference name: (identifier) @name)) @reference.call
(relation (object_reference name: (identifier) @name)) @reference.table
(insert (object_reference name: (identifier) @name)) @reference.table
(column_definition (keyword_references) . (object_reference name: (identifier) @name)
  @reference.table)
"""

SWIFT = """
(class_declaration declaration_kind: ["class" "actor"] name: (_) @name) @definition.class
(class_declaration declaration_kind: "struct" name: (_) @name) @definition.struct
(class_declaration declaration_kind: "enum" name: (_) @name) @definition.enum
(class_declaration declaration_kind: "extension" name: (user_type (type_identifier) @name .))
  @definition.module
(protocol_declaration name: (_) @name) @definition.interface
(typealias_declaration name: (type_identifier) @name) @definition.type
(enum_entry name: (simple_identifier) @name) @definition.field
(function_declaration name: (simple_identifier) @name) @definition.function
(protocol_function_declaration name: (simple_identifier) @name) @definition.function
(init_declaration "init" @name) @definition.constructor
(class_body (property_declaration name: (pattern (simple_identifier) @name)) @definition.field)
(source_file (property_declaration name: (pattern (simple_identifier) @name)) @definition.variable)
(call_expression . (simple_identifier) @name) @reference.call
(call_expression . (navigation_expression suffix: (_ suffix: (simple_identifier) @name)))
  @reference.member
(inheritance_specifier (user_type (type_identifier) @name .)) @reference.type
"""

ZIG = """
(function_declaration name: (identifier) @name) @definition.function
(test_declaration (string (string_content) @name)) @definition.function
(variable_declaration (identifier) @name "=" . [(struct_declaration) (union_declaration)])
  @definition.struct
(variable_declaration (identifier) @name "=" . [(enum_declaration) (error_set_declaration)])
  @definition.enum
(source_file (variable_declaration . (identifier) @name "=" . (_) @value
  (#not-match? @value "^(@import|(packed |extern )?(struct|union|enum|error)\\\\b)"))
  @definition.variable)
(container_field name: (identifier) @name) @definition.field
(call_expression function: (identifier) @name) @reference.call
(call_expression function: (field_expression member: (identifier) @name)) @reference.member
"""
