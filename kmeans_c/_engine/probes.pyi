from typing import Any

# For tests and benchmarks only.
def __getattr__(name: str) -> Any: ...
