"""The payment preflight: a proposed payment, compared with what the resource asked before."""
