"""One function for each thing that a user does.

`from ..jobs import puppet` loads that module on first use, so that enabling the add-on is quick.
"""

import importlib.util
import sys
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    if (full := f"{__name__}.{name}") not in sys.modules:
        spec = None if name.startswith("_") else importlib.util.find_spec(full)
        if spec is None or spec.loader is None:
            raise AttributeError(name)
        sys.modules[full] = importlib.util.module_from_spec(spec)
        importlib.util.LazyLoader(spec.loader).exec_module(sys.modules[full])
    return sys.modules[full]
