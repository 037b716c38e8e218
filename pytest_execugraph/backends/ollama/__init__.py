"""The ``ollama:`` backend. httpx is imported only when a server is contacted.

A request passes through these files:

- ``backend``: opens the model on every host.
- ``pool``: picks a host for the request, and drops one that keeps failing.
- ``host``: makes the request for one host, with a prefill if ``templates`` says that it works.
- ``stream``: sends it, and reads the answer.
- ``server``: a host's address, its list of models, and the messages for its failures.
- ``response_limit``: limits how much of a response is read.

``coders`` picks the default among a server's models.
"""
