import pytest

PEOPLE = """
    import dataclasses, functools

    LIMIT = 3

    def logged(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            return function(*args, **kwargs)
        return wrapper

    class Person:
        def __init__(self, text):
            self.full_name, self._text = text, text
            self.rates = {"day": 1, "night": 2}
        def polite_form(self, title=None): pass
        @property
        def initials(self): raise SystemExit("A hint must not run a property.")

    @dataclasses.dataclass
    class Letter:
        to: str
        body: str = "hush"

    class MailSettings:
        def __init__(self):
            self.smtp_password, self.region = "hush-hush-hush", "hush"

    @logged
    def send(letter, *, urgent=False): pass

    def find(text): return Person(text)

    settings = MailSettings()
"""
PERSON = "Person has: full_name, rates, polite_form(title=None), initials"
MODULE = "Module crm.people has: send(letter, *, urgent=False), logged(function), Person"


def feedback_on(project, body):
    project.write({"crm/__init__.py": "", "crm/people.py": PEOPLE})
    return project.verdict(project.price(f"from crm import people\n{body}")).feedback


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("people.find('Ada').name", PERSON),
        ("people.find('Ada').polite()", "Person has: polite_form(title=None), full_name,"),
        ("list(people.find('Ada'))", "Person has: polite_form(title=None), initials"),
        ("people.Letter.address", "Letter has: to, body"),
        ("[].appendd(1)", "list has: append"),
        ("people.send_it", MODULE),
        ("from crm.people import send_it", MODULE),
        ("from crm import Letter", "Letter is defined in module crm.people."),
        ("import crm.peeple", "Package crm has the modules: people"),
        ("percentage", "Similar names in scope: percent"),
        ("send(1)", "send(letter, *, urgent=False) is defined in module crm.people."),
        ("people.send(1, fast=True)", "The signature is send(letter, *, urgent=False)."),
        ("people.Letter(text='')", "The signature is Letter(to, body=...)."),
        ("people.find('Ada').polite_form(1, 2)", "is Person.polite_form(self, title=None)."),
        ("ada = people.find('Ada')\nada.rates['nights']", "has the keys: 'night', 'day'"),
        ("try: people.find('').name\nexcept AttributeError: raise ValueError", PERSON),
    ],
)
def test_a_wrong_guess_is_told_what_is_there(project, body, hint):
    assert hint in feedback_on(project, body)


def test_a_wrong_import_at_the_top_is_told_too(project):
    project.write({"crm/__init__.py": "", "crm/people.py": PEOPLE})
    assert MODULE in project.verdict(project.candidate("from crm.people import send_it")).feedback


def test_settings_are_shown_by_name_alone(project):
    body = "settings = people.settings\nword = settings.smtp_password\nsettings.zone + word"
    feedback = feedback_on(project, body)
    assert "MailSettings has: smtp_password, region" in feedback
    assert "hush" not in feedback


SERVER = """
    import concurrent.futures
    from pricing import net_price

    def handle(gross):
        try:
            return 200, net_price(gross, 15)
        except Exception:
            return 500, None

    def get(gross):
        with concurrent.futures.ThreadPoolExecutor() as pool:
            return pool.submit(handle, gross).result()
"""


def test_an_error_that_a_server_turns_into_a_500_is_shown(project):
    test = "import server\ndef test_get(): assert server.get(2000) == (200, 1700)"
    project.write({"server.py": SERVER, "test_pricing.py": test})
    feedback = feedback_on(project, "return people.find('Ada').name")
    assert "assert (500, None) == (200, 1700)" in feedback
    assert feedback.partition("Before that, your code raised:\n")[2] == (
        "AttributeError: 'Person' object has no attribute 'name'\n"
        "At this line in your code:\n"
        "    return people.find('Ada').name\n"
        "with people = <module 'crm.people' from './crm/people.py'>\n" + PERSON
    )


def test_an_error_that_the_code_or_the_test_handles_is_not_blamed(project):
    test = """
        import pytest
        from pricing import net_price

        def test_price():
            with pytest.raises(ZeroDivisionError):
                net_price(1, 0)
            assert net_price(1, 1) == 500
    """
    project.write({"test_pricing.py": test})
    body = "try: gross.cents\nexcept AttributeError: pass\nreturn gross // percent"
    feedback = project.verdict(project.price(body)).feedback
    assert "assert 1 == 500" in feedback and "Before that" not in feedback
