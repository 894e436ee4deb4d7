"""How much one visitor to a public server may ask for."""

import math
import re
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.requests import Request

LIGHT_PER_COSTLY = 10
# Any other route of the API is costly.
_FREE = re.compile(r"/api/(progress|collection|docs|openapi\.json|pictures/[^/]+(/thumbnail)?)")
_LIGHT = re.compile(r"/api/(search|notations|labels|verdicts|works/.*|pages/[^/]+|(pictures|pages)/[^/]+/image)")


class Limits:
    def __init__(self, rate: int) -> None:
        self._limiter, self._rate = FixedWindowRateLimiter(MemoryStorage()), rate

    def wait(self, request: Request) -> int:
        """Counts the request. If that is one too many, the seconds until another is taken."""
        path, visitor = request.scope["path"], request.client.host if request.client else ""
        if not self._rate or not path.startswith("/api/") or _FREE.fullmatch(path):
            return 0
        allowance = RateLimitItemPerMinute(self._rate * (LIGHT_PER_COSTLY if _LIGHT.fullmatch(path) else 1))
        if self._limiter.hit(allowance, visitor):
            return 0
        return max(math.ceil(self._limiter.get_window_stats(allowance, visitor).reset_time - time.time()), 1)
