"""From a reply to a fix, which may change any definition of the editable modules.

A reply first becomes a *draft* of each module: the code that it should have, in any layout.

1. ``reading`` is the way in. It tries each way to read the reply.
2. ``destinations`` decides which statement of which module each of the reply's replaces, or which
   module or class gains it. ``examples`` tells those that only try the code out.
3. ``drafting`` puts them there, with ``members`` for a class. ``omissions`` and ``elisions`` bring
   back what the reply left out, and ``draft_imports`` adds the imports.

The draft is then compared with the user's file, of which as much as possible stays.

4. ``alignment`` pairs the ``logical_lines`` of the two.
5. ``layout`` turns the differences into ``hunks``, with ``token_merge`` inside a changed line.
6. ``proposal`` makes a candidate of hunks, with ``changed_code`` as its code. ``subsets`` keeps
   it whole when some are dropped, and ``storage`` writes them down.
"""
