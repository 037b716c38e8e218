"""Requests to the model.

``prompter`` builds each request, with as much of the project as ``allowance`` says, and ``calls``
follows its reply to the end. ``samples`` keeps a model busy that can write several replies at once,
as many as ``batch_width`` says.
``reply_rules`` gives a call its filters. Those of ``repeats`` and ``wrong_names`` have a reply
drawn again if it is sure to fail.
"""
