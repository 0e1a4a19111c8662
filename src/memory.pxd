cdef bint has_room_for(double size) noexcept nogil
