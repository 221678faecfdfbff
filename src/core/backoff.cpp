#include "core/backoff.hpp"

#include <algorithm>
#include <random>

namespace kvlease::detail {

Span doubled(Span first, int doublings, Span longest) noexcept {
    for (; doublings > 0 && first > Span::zero() && first < longest; --doublings) first *= 2;
    return std::min(first, longest);
}

Span jittered(Span pause) {
    thread_local std::minstd_rand generator{std::random_device{}()};
    return Span{std::uniform_int_distribution{pause.count() / 2, pause.count()}(generator)};
}

}  // namespace kvlease::detail
