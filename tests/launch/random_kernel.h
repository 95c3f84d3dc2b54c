// Source for kernels that compute the same bytes on any machine. See random_kernel.inc.
#pragma once

#include <string>

namespace wavesim::test {

// One kernel for each of `count` seeds. On the host, main() prints their results in order.
std::string random_kernels(unsigned first_seed, unsigned count);

}  // namespace wavesim::test
