#pragma once

#include <kvlease/error.hpp>

#include <string>

namespace kvlease::detail {

/// An error on its way to a caller. A default-constructed one means success.
struct Failure {
    errc code{};
    std::string cause;

    explicit operator bool() const noexcept { return code != errc{}; }
    [[nodiscard]] std::error_code errorCode() const noexcept { return *this ? code : std::error_code{}; }
    void throwIfSet() const {
        if (*this) throw Error{code, cause};
    }
};

}  // namespace kvlease::detail
