#pragma once

#include <stdexcept>

namespace headway {

/// Something the user can put right: bad usage, a bad file, a full disk. The message says which and why.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace headway
