from trickwise.robots.base cimport Robot


cdef class CardRobot(Robot):
    pass
