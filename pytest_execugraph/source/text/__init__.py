"""Source code as characters, which must keep its comments and layout when it is moved.

``encoding`` decodes a file, ``snippets`` cuts statements out of parsed text, ``indentation`` moves
them to another depth, and ``rewriting`` changes names in them. ``changes`` replaces spans of a
text, or of a file's bytes. ``local_imports`` edits the imports inside functions, and
``type_parameters`` the brackets of a generic header.
"""
