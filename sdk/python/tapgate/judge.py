"""A language model as the judge of text. The lane needs `judge = true`."""

from . import _host

_judge = _host.import_interface("judge")


def assess(*, prompt: str, subject: str, criterion: str, name: str = "") -> bool:
    """A check: the model finds that `subject`, given in answer to `prompt`, meets `criterion`."""
    return _host.handle_check_result(
        _host.call_host(_judge.assess, *_host.require_texts((prompt, subject, criterion, name)))
    )
