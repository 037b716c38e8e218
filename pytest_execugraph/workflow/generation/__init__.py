"""Requests to the model.

``prompter`` builds each request, with as much of the project as ``allowance`` says, and ``calls``
follows its reply to the end. ``samples`` keeps a model busy that can write several replies at once,
as many as ``batch_width`` says.
``repeats`` and ``wrong_names`` are filters, which have a reply drawn again if it is sure to fail.
"""
