#include "core/meter.hpp"

#include <kvlease/detail/failure.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace kvlease {

std::string_view toString(Event::Type type) noexcept {
    constexpr std::array<std::string_view, Event::typeCount> names{
        "acquired", "refused",        "acquire_failed", "released",        "lost",
        "renewed",  "renewal_failed", "retried",        "connection_lost", "reconnected"};
    return names[static_cast<std::size_t>(type)];
}

namespace detail {

namespace {

Histogram* histogramOf(Event::Type type, Metrics& metrics) noexcept {
    using enum Event::Type;
    if (type == acquired || type == refused || type == acquireFailed) return &metrics.waitTime;
    if (type == released || type == lost) return &metrics.holdTime;
    return type == renewed ? &metrics.renewalTime : nullptr;
}

void addSample(Histogram& histogram, Span sample) noexcept {
    const auto multiple =
        static_cast<std::uint64_t>(std::max(sample - Span{1}, Span::zero()) / Histogram::upperBound(0));
    ++histogram.buckets[std::min<std::size_t>(std::bit_width(multiple), Histogram::boundCount)];
    ++histogram.count;
    histogram.sum += sample;
}

}  // namespace

Meter::Meter(Observer observer, const Log& log)
    : observer_{observer ? std::make_shared<const Observer>(std::move(observer)) : nullptr},
      observing_{1, [log](std::string_view error) { log.warn("the observer failed: {}", error); }} {}

void Meter::record(Event::Type type, std::string_view kind, std::string_view name, Span duration, errc error) {
    ++metrics_.events[static_cast<std::size_t>(type)];
    if (Histogram* const histogram = histogramOf(type, metrics_)) addSample(*histogram, duration);
    if (!observer_) return;
    if (observing_.backlog() >= maxBacklog) {
        ++metrics_.eventsNotObserved;
        return;
    }
    observing_.post([observer = observer_, event = Event{type, kind, std::string{name}, duration,
                                                         Failure{error}.errorCode()}] { (*observer)(event); });
}

Metrics Meter::snapshot() const {
    Metrics metrics = metrics_;
    for (const MeteredConnection& connection : connections_) {
        ++metrics.openConnections;
        if (connection.isBusy()) ++metrics.busyConnections;
    }
    return metrics;
}

}  // namespace detail

}  // namespace kvlease
