"""Call R functions through rpy2 in one worker process, so that no fault of R's can stop the caller.

>>> call("function(x) x * 2", [1.0, 2.0])  # doctest: +SKIP
array([2., 4.])
"""

from r_bridge.client import RError, RUnavailable, Session, call, session
from r_bridge.health import problems

__all__ = ["RError", "RUnavailable", "Session", "call", "problems", "session"]
