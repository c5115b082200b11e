"""The HTTP way in: routes, the console and the public site."""
