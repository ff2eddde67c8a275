"""Extreme learning machines: the plain one, the kernel one, their solvers and leave-one-out."""
