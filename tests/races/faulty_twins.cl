#define FAULT
#include "twins.cl"
