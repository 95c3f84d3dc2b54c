#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace wavesim {

// Passes on the result of a system call, or throws std::system_error for a negative one.
template <typename Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace wavesim
