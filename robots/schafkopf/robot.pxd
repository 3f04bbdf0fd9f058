from trickwise.robots.base cimport Robot


cdef class SchafkopfRobot(Robot):
    pass
