import pytest
from execugraph_openai.refusals import refused_setting

BODY = {
    "messages": [{"role": "system"}, {"role": "user"}],
    "max_tokens": 9,
    "temperature": 0,
    "seed": 1,
    "stream": True,
    "stream_options": {},
}


@pytest.mark.parametrize(
    ("complaint", "setting"),
    [
        ({"error": {"message": "No temperature with this.", "param": "seed"}}, "seed"),
        ({"error": {"message": "Use max_completion_tokens, not max_tokens."}}, "max_tokens"),
        ({"error": {"message": "'system' is no role here", "param": "messages[0].role"}}, "system"),
        ({"detail": [{"input": "temperature", "loc": ["body", "seed"], "msg": "Extra"}]}, "seed"),
        ([{"error": {"message": 'Unknown name "seed"'}}], "seed"),
        ({"error": {"message": "Provider error", "metadata": {"raw": "Bad seed"}}}, "seed"),
        ("Temperature must be above 0", "temperature"),
        ("stream_options is unknown", "stream_options"),
        ("include_usage is unknown", "stream_options"),
        ("json_schema is unknown", None),  # which was not sent
        ("The upstream model is gone", None),
        ({"input": BODY}, None),
    ],
)
def test_the_setting_is_found_in_any_shape_of_error(complaint, setting):
    assert refused_setting(400, complaint, BODY) == refused_setting(422, complaint, BODY) == setting


def test_a_rate_limit_refuses_no_setting():
    assert refused_setting(429, "Lower max_tokens", BODY) is None
