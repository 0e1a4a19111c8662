"""Whether there is room for memory that only saves time, such as a screen's copy of the rows.

A memory-mapped X may be far larger than the process is allowed to be. Linux would grant
the allocation and kill the process later, so the limits are read beforehand.
"""

from libc.math cimport INFINITY
from libc.stdio cimport FILE, fclose, fopen, fscanf


cdef extern from "system.h" nogil:
    double kc_page_bytes()
    double kc_physical_bytes()
    double kc_address_space_limit()
    double kc_data_limit()


cdef double TRIFLE = 8e6


cdef bint has_room_for(double size) noexcept nogil:
    """It may take a third of what is left, since the fit needs more besides."""
    if size < TRIFLE:
        return True
    cdef double[6] pages = [0, 0, 0, 0, 0, 0]  # mapped, resident, of files, code, 0, data
    cdef double[2] quotas = [INFINITY, INFINITY]
    read_numbers("/proc/self/statm", pages, 6)
    read_numbers("/sys/fs/cgroup/memory.max", quotas, 1)
    read_numbers("/sys/fs/cgroup/memory/memory.limit_in_bytes", quotas + 1, 1)
    cdef double page = kc_page_bytes()
    return 3 * size < min(
        min(kc_physical_bytes(), quotas[0], quotas[1]) - (pages[1] - pages[2]) * page,
        kc_address_space_limit() - pages[0] * page,
        kc_data_limit() - pages[5] * page,
    )


cdef void read_numbers(const char* path, double* out, int count) noexcept nogil:
    """What the file doesn't give is left as it is."""
    cdef FILE* file = fopen(path, "r")
    cdef int found = 0
    if file:
        while found < count and fscanf(file, "%lf", out + found) == 1:
            found += 1
        fclose(file)
