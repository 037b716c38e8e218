import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_execugraph.source.secrets import mask_secrets

PLACES = [
    "SECRET_KEY = {}",
    "db_password: str = {}",
    "self.apiKey = {}",
    "größe = 'ü'; PAYMENT_TOKEN = {}",
    "connect(host='h', password={})",
    "DATABASES = {{'default': {{'PASSWORD': {}}}}}",
    "API_KEYS = [{}]",
    "app.config['SECRET_KEY'] = {}",
    "value = os.environ.get('STRIPE_TOKEN', {})",
    "def sign(text, secret={}): return text",
    "def sign(text, *, salt={}): return text",
    "if given_password == {}: pass",
]
secrets = st.text("abcXYZ019-é$ \n'\"\\", min_size=4, max_size=30).map("qzqz{}".format)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(secrets, st.sampled_from(PLACES))
def test_a_secret_is_gone_and_the_rest_stands_where_it_stood(secret, place):
    source = f"first = 1\n{place.format(repr(secret))}\nlast = 'kept'\n"
    masked = mask_secrets(source)
    assert "qzqz" not in masked and masked.endswith("last = 'kept'\n")
    assert list(map(len, masked.encode().split(b"\n"))) == list(
        map(len, source.encode().split(b"\n"))
    )
    ast.parse(masked)


@pytest.mark.parametrize(
    ("source", "secret"),
    [
        ("URL = 'postgres://shop:hunter2@db/shop'", "hunter2"),
        ("STRIPE = 'sk_live_4eC39HqLyjWDarjtT1zdp7dc'", "4eC39"),
        ("PRIVATE_KEY = '''-----BEGIN\nMIIEvQ\n-----END'''", "MIIEvQ"),
        ("PASSWORD = b'abc'", "abc"),
        ("SECRET = f'{stage}-tail'", "tail"),
    ],
)
def test_other_forms_of_secrets(source, secret):
    assert secret not in mask_secrets(source)


@pytest.mark.parametrize(
    "source",
    [
        "rows.sort(key='name')",
        "group(rows, key='created_at')",
        "TOKEN = '[a-z]+|[0-9]+'",
        "AUTHOR = 'Ada Lovelace'",
        "KEYWORDS = ['continue', 'nonlocal']",
        "PASSWORD_FIELD = 'password'",
        "DIGITS = '0123456789abcdefghijklmnopqrstuvwxyz'",
        "token = headers['X-Session-Id']",
        "def connect():\n    'Takes a URL such as redis://user:password@host.'",
    ],
)
def test_harmless_strings_stay(source):
    assert mask_secrets(source) == source
