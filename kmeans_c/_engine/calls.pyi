from enum import IntEnum

class Stage(IntEnum):
    WORKING = 0
    SEEDED = 1
    ASSIGNED = 2
    CONVERGED = 3
    REFINED = 4

def start_drill(failing: int) -> tuple[int, int]: ...
