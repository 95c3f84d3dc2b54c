// Every kernel that the target can run, as one program.
#include "control.cl"
#include "lanes.cl"
#include "lds.cl"
#include "math.cl"
#include "memory.cl"
#include "mfma.cl"
#include "wmma.cl"
