"""Talk HTTP to the outside: the one client, addresses, the proxy, and resting a host."""
