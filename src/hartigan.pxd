from .rivals cimport Rivals
from .rows cimport Rows
from .update cimport Updater

cdef void hartigan(Updater* updater, Rivals* rivals, Rows* centres, Py_ssize_t max_sweeps,
                   double tol) noexcept nogil
