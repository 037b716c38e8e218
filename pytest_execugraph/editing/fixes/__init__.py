"""From a reply to a fix, which may change any definition of the editable modules.

A reply first becomes a *draft* of each module: the code that it should have, in any layout.

1. ``reading`` is the way in. A diff gives the drafts at once, and other replies go on.
2. ``destinations`` makes ``plans`` of its statements. Some replace their ``counterparts``, some are
   ``newcomers``, and some only ``examples``. ``fragments`` finds the function of a few loose lines.
3. ``drafting`` carries a plan out, with ``members`` and ``additions`` for what is new.
   ``omissions`` and ``elisions`` bring back what the reply left out, and ``draft_imports`` finds
   the imports, which ``new_imports`` puts in.

The draft is then compared with the user's file, of which as much as possible stays.

4. ``alignment`` pairs the ``logical_lines`` of the two.
5. ``layout`` turns the differences into ``hunks``, with ``token_merge`` inside a changed line.
6. ``proposal`` makes a candidate of hunks, with ``changed_code`` as its code. ``subsets`` keeps
   it whole when some are dropped, and ``storage`` writes them down.
"""
