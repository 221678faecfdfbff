#pragma once

namespace kvlease::detail {

/// Base of the classes that others point to, and that therefore must not be copied or moved.
class Pinned {
public:
    Pinned(const Pinned&) = delete;
    Pinned(Pinned&&) = delete;
    Pinned& operator=(const Pinned&) = delete;
    Pinned& operator=(Pinned&&) = delete;

protected:
    Pinned() = default;
    ~Pinned() = default;
};

}  // namespace kvlease::detail
