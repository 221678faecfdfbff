#include "core/backoff.hpp"

#include <algorithm>
#include <random>

namespace kvlease::detail {

namespace {

Span randomBetween(Span least, Span most) {
    thread_local std::minstd_rand generator{std::random_device{}()};
    return Span{std::uniform_int_distribution{least.count(), most.count()}(generator)};
}

}  // namespace

Span doubled(Span first, int doublings, Span longest) noexcept {
    for (; doublings > 0 && first > Span::zero() && first < longest; --doublings) first *= 2;
    return std::min(first, longest);
}

Span Backoff::next(const Delay& delay) {
    const Span ceiling = doubled(delay.baseDelay, pauses_++, delay.maxDelay);
    switch (delay.kind) {
        case Delay::Kind::constant: return delay.baseDelay;
        case Delay::Kind::equalJitter: return randomBetween(ceiling / 2, ceiling);
        case Delay::Kind::fullJitter: return randomBetween(Span::zero(), ceiling);
        case Delay::Kind::decorrelatedJitter: break;
    }
    const Span spread = 3 * std::min<Span>(std::max<Span>(last_, delay.baseDelay), delay.maxDelay / 3);
    last_ = std::min<Span>(delay.baseDelay + randomBetween(Span::zero(), spread), delay.maxDelay);
    return last_;
}

}  // namespace kvlease::detail
