#pragma once

#include <kvlease/detail/target.hpp>

#include <cstdint>
#include <string>

namespace kvlease::detail {

/// Makes one client's id, and from it an owner id for each claim. None is ever used twice.
class OwnerIds {
public:
    OwnerIds();

    [[nodiscard]] const std::string& client() const noexcept { return client_; }

    // During a turn.
    /// In the form that the target's kind asks for.
    [[nodiscard]] std::string next(const Target& target);
    /// Above 1, and above all before it.
    [[nodiscard]] std::int64_t nextStamp() noexcept { return ++serial_ + 1; }

private:
    std::string client_;
    /// Random, and of the size of a binary id.
    std::string bytes_;
    std::int64_t serial_ = 0;
};

}  // namespace kvlease::detail
