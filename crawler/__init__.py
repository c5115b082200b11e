"""Turn the outside world into evidence."""

import sys

from crawler._moved import Forwarder
from crawler.recursion import keep_limit

keep_limit()
sys.meta_path.insert(0, Forwarder())
