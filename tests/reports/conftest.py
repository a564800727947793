"""What users of other systems reported cannot happen here. Each test links its report."""

from tests.collect.conftest import serve  # noqa: F401
from tests.facts.conftest import web  # noqa: F401
