from tests.collect.conftest import serve, site, state_folder  # noqa: F401
