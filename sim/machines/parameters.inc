// Every parameter of the cycle clock: its name, least value and meaning. Times are in cycles.
// Machine descriptions use these names, so a name never changes.

// The compute unit.
PARAMETER(simds, 1, "SIMDs in a compute unit")
PARAMETER(wave_slots, 1, "waves that one SIMD can hold")
PARAMETER(issue_period, 1, "time between two turns of one SIMD")
PARAMETER(launch_latency, 0, "from the end of a wave until its slot takes the next")
PARAMETER(barrier_latency, 0, "from the last wave's arrival at a barrier until all go on")
PARAMETER(sleep_cycles, 0, "one step of s_sleep")

// Instruction fetch.
PARAMETER(taken_branch, 0, "from a taken branch to the instruction at its target")
PARAMETER(fetch_bytes, 4, "size of one instruction fetch")
PARAMETER(fetch_latency, 0, "time for one fetch; a wave holds two and asks for one at a time")

// Waits that hardware inserts, counted from the end of the first instruction's issue.
PARAMETER(valu_to_memory, 0, "any VALU instruction but a matrix one, then VMEM or LDS")
PARAMETER(valu_to_scalar, 0, "VALU instruction that writes a scalar register, then SALU or SMEM")
PARAMETER(valu_to_branch, 0, "the same, then a conditional branch")
PARAMETER(salu_to_memory, 0, "SALU instruction, then VMEM")
PARAMETER(salu_to_branch, 0, "SALU instruction, then a conditional branch")
PARAMETER(matrix_to_whole_valu, 0, "end of a matrix instruction, then one that needs every pipe")
PARAMETER(matrix_reads, 0, "time for which a matrix instruction keeps the vector ports")
PARAMETER(matrix_wide_reads, 0, "that much longer each time that its operands double from two VGPRs")
PARAMETER(scoreboard, 0, "1 if an ALU instruction waits for its operands")
PARAMETER(pipe_stalls, 0, "1 if it waits in the VALU, so that other waves wait too")

// The vector ALUs.
PARAMETER(valu_surge, 0, "a compute unit ramps up once enough VALU instructions issue within this time")
PARAMETER(valu_surge_length, 1, "how many instructions that takes")
PARAMETER(valu_ramp, 0, "turns for which only one of its SIMDs then issues such an instruction")
PARAMETER(valu_sleep, 0, "time after a matrix instruction in which it need not ramp up")

// Scalar memory.
PARAMETER(smem_hit_latency, 0, "scalar load from a line that the compute unit has read before")
PARAMETER(smem_latency, 0, "any other scalar load")
PARAMETER(smem_line_bytes, 1, "size of a line of the scalar cache")
PARAMETER(smem_queue, 1, "scalar loads that a compute unit can have in flight")

// LDS.
PARAMETER(lds_latency, 0, "from the start of an LDS instruction to its result, less its transfer")
PARAMETER(lds_read_bytes, 1, "bytes that LDS reads in a cycle")
PARAMETER(lds_write_bytes, 1, "bytes that LDS writes in a cycle")
PARAMETER(lds_queue, 1, "instructions that can wait for LDS")
PARAMETER(bus_cycles, 0, "time to send one VGPR to memory, or to LDS over the bus of two SIMDs")

// Vector memory.
PARAMETER(vmem_latency, 0, "access to memory when nothing else is in flight")
PARAMETER(vmem_first_access, 0, "time for which a compute unit's first access holds up all others")
PARAMETER(vmem_address_cycles, 0, "time to translate one dword for each lane")
PARAMETER(vmem_wide_factor, 1, "how many times as long a wider access takes")
PARAMETER(vmem_scatter_cycles, 0, "the same where each lane has a cache line of its own")
PARAMETER(vmem_line_bytes, 1, "size of a line of the vector cache")
PARAMETER(vmem_queue, 1, "instructions that can wait for translation")
PARAMETER(vmem_window, 1, "kilobytes that a compute unit can have in flight")
PARAMETER(vmem_load_cycles, 0, "time for memory to deliver a kilobyte to one compute unit")
PARAMETER(vmem_store_cycles, 0, "time for memory to take a kilobyte from one compute unit")
PARAMETER(vmem_wake, 0, "delay of the first VMEM instruction after the unit has slept")
PARAMETER(vmem_sleep, 0, "time without a VMEM instruction after which it sleeps")

// The second-level cache.
PARAMETER(l2_latency, 0, "access that hits it")
PARAMETER(l2_cycles, 0, "time for it to move a kilobyte for one compute unit")
PARAMETER(l2_share, 0, "kilobytes for each compute unit up to which a whole dispatch stays in it")
