import matplotlib
import pytest
from hypothesis import HealthCheck, Phase, settings
from matplotlib import pyplot

from kmeans_c._engine import simd
from paths import forced

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=5000)
settings.register_profile("short", settings.get_profile("seeded"), max_examples=30)
settings.register_profile("hasty", settings.get_profile("seeded"), phases=[Phase.generate])
settings.load_profile("seeded")
matplotlib.use("agg")


def pytest_configure(config):
    config.addinivalue_line("markers", "limits_memory: caps the memory of a process")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(params=simd.available())
def isa(request):
    with forced(request.param):
        yield request.param
