"""Turn the outside world into evidence."""

from crawler.recursion import keep_limit

keep_limit()
