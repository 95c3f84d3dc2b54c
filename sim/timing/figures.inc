// Every figure of the cycle clock: its name, least value and meaning. Times are in cycles.
// Machine descriptions use these names, so a name never changes.

// The compute unit.
FIGURE(simds, 1, "SIMDs in a compute unit")
FIGURE(wave_slots, 1, "waves that one SIMD can hold")
FIGURE(issue_period, 1, "time between two turns of one SIMD")
