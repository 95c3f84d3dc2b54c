// Every figure of the cycle clock: its name, least value and meaning. Times are in cycles.
// Machine descriptions use these names, so a name never changes.

// The compute unit.
FIGURE(simds, 1, "SIMDs in a compute unit")
FIGURE(wave_slots, 1, "waves that one SIMD can hold")
FIGURE(issue_period, 1, "time between two turns of one SIMD")
FIGURE(launch_latency, 0, "from the end of a wave until its slot takes the next")
FIGURE(barrier_latency, 0, "from the last wave's arrival at a barrier until all go on")

// Instruction fetch.
FIGURE(taken_branch, 0, "from a taken branch to the instruction at its target")
FIGURE(fetch_bytes, 4, "size of one instruction fetch")
FIGURE(fetch_latency, 0, "time for one fetch; a wave holds two and asks for one at a time")

// Waits that hardware inserts, counted from the end of the first instruction's issue.
FIGURE(valu_to_memory, 0, "any VALU instruction but a matrix one, then VMEM or LDS")
FIGURE(valu_to_scalar, 0, "VALU instruction that writes a scalar register, then SALU or SMEM")
FIGURE(valu_to_branch, 0, "the same, then a conditional branch")
FIGURE(salu_to_memory, 0, "SALU instruction, then VMEM")
FIGURE(salu_to_branch, 0, "SALU instruction, then a conditional branch")
FIGURE(matrix_to_whole_valu, 0, "end of a matrix instruction, then one that needs every pipe")
FIGURE(matrix_reads, 0, "time for which a matrix instruction keeps the vector ports")
FIGURE(matrix_wide_reads, 0, "that much longer each time that its operands double from two VGPRs")
FIGURE(scoreboard, 0, "1 if an ALU instruction waits for its operands")
FIGURE(pipe_stalls, 0, "1 if it waits in the VALU, so that other waves wait too")

// The vector ALUs.
FIGURE(valu_surge, 0, "a compute unit ramps up once eight VALU instructions issue within this time")
FIGURE(valu_ramp, 0, "turns for which only one of its SIMDs then issues such an instruction")
FIGURE(valu_sleep, 0, "time after a matrix instruction in which it need not ramp up")

// Scalar memory.
FIGURE(smem_hit_latency, 0, "scalar load from a line that the compute unit has read before")
FIGURE(smem_latency, 0, "any other scalar load")
FIGURE(smem_queue, 1, "scalar loads that a compute unit can have in flight")

// LDS.
FIGURE(lds_latency, 0, "from the start of an LDS instruction to its result, less its transfer")
FIGURE(lds_read_bytes, 1, "bytes that LDS reads in a cycle")
FIGURE(lds_write_bytes, 1, "bytes that LDS writes in a cycle")
FIGURE(lds_queue, 1, "instructions that can wait for LDS")
FIGURE(bus_cycles, 0, "time to send one VGPR to memory, or to LDS over the bus of two SIMDs")

// Vector memory.
FIGURE(vmem_latency, 0, "access to memory when nothing else is in flight")
FIGURE(vmem_first_access, 0, "time for which a compute unit's first access holds up all others")
FIGURE(vmem_address_cycles, 0, "time to translate one dword for each lane; wider takes four times")
FIGURE(vmem_scatter_cycles, 0, "the same where each lane has a cache line of its own")
FIGURE(vmem_queue, 1, "instructions that can wait for translation")
FIGURE(vmem_window, 1, "kilobytes that a compute unit can have in flight")
FIGURE(vmem_load_cycles, 0, "time for memory to deliver a kilobyte to one compute unit")
FIGURE(vmem_store_cycles, 0, "time for memory to take a kilobyte from one compute unit")
FIGURE(vmem_wake, 0, "delay of the first VMEM instruction after the unit has slept")
FIGURE(vmem_sleep, 0, "time without a VMEM instruction after which it sleeps")

// The second-level cache.
FIGURE(l2_latency, 0, "access that hits it")
FIGURE(l2_cycles, 0, "time for it to move a kilobyte for one compute unit")
FIGURE(l2_share, 0, "kilobytes for each compute unit up to which a whole dispatch stays in it")
