"""The simulated services, each in the protocol of the real one."""
