"""Analyses Python source: modules, definitions, names, imports, and what a stub is.

- One piece of code: ``syntax`` parses it and says whether a body is empty, ``imports`` reads its
  imports, ``references`` lists the dotted names that it mentions, and ``scopes`` says which scope
  each name belongs to. ``headers`` reads annotations and decorators. ``text/`` finds, moves and
  rewrites its characters.
- One file: ``module`` is the light outline that is kept for every file of the project.
  ``target_module`` is the whole of a file that is to be edited, and ``docstrings`` what it asks.
  ``import_style`` says how its imports are sorted.
- The project: ``project`` finds modules by name, ``resolver`` follows names across them,
  ``import_graph`` and ``subclasses`` index them, and ``stubs`` says which empty bodies are meant.
  ``nested_stubs`` says that of those inside functions and blocks.
  ``stub_files`` finds stubs that no import leads to, and ``locations`` where an edit moves them.
- Variants of some code: ``single_edits/`` yields the programs that are one small change away,
  ``line_gaps`` the lines that a model can write again, and ``input_variations`` other calls.
- ``hardcoding`` spots a function that only hands back the tests' own values.
- Two versions of a module: ``changes`` names what differs, ``deletions`` finds what is gone, and
  ``loose_ends`` what would be left dangling by only a part of the change.
- Around a target: ``neighbourhood`` has the modules that its code could use, ``known_imports`` how
  to import a name from them, ``project_settings`` their settings, ``type_graph`` the links between
  their types, and ``relations`` what their models add to each other. ``secrets`` masks what no
  prompt may hold, and ``words`` splits names.
- Beyond it: ``stdlib`` knows the standard library, ``libraries`` the loaded packages, and
  ``dependencies`` the declared ones.
"""
