from trickwise.robots.base cimport Robot


cdef class BridgeRobot(Robot):
    pass
