#pragma once

#include <kvlease/metrics.hpp>

#include <chrono>
#include <ostream>
#include <sstream>
#include <string>
#include <string_view>

inline void writeHistogram(std::ostream& text, std::string_view name, const kvlease::Histogram& histogram) {
    text << "# TYPE " << name << " histogram\n";
    std::uint64_t soFar = 0;
    for (std::size_t bucket = 0; bucket < kvlease::Histogram::boundCount; ++bucket) {
        soFar += histogram.buckets.at(bucket);
        const std::chrono::duration<double> bound = kvlease::Histogram::upperBound(bucket);
        text << name << "_bucket{le=\"" << bound.count() << "\"} " << soFar << '\n';
    }
    text << name << "_bucket{le=\"+Inf\"} " << histogram.count << '\n';
    text << name << "_sum " << histogram.sum.count() << '\n' << name << "_count " << histogram.count << '\n';
}

inline void writeGauge(std::ostream& text, std::string_view name, std::size_t value) {
    text << "# TYPE " << name << " gauge\n" << name << ' ' << value << '\n';
}

/// `metrics` in Prometheus' text format.
inline std::string exposition(const kvlease::Metrics& metrics) {
    std::ostringstream text;
    text.precision(15);
    text << "# TYPE kvlease_events_total counter\n";
    for (std::size_t type = 0; type < metrics.events.size(); ++type) {
        text << "kvlease_events_total{type=\"" << toString(static_cast<kvlease::Event::Type>(type)) << "\"} "
             << metrics.events.at(type) << '\n';
    }
    writeHistogram(text, "kvlease_wait_seconds", metrics.waitTime);
    writeHistogram(text, "kvlease_hold_seconds", metrics.holdTime);
    writeHistogram(text, "kvlease_renewal_seconds", metrics.renewalTime);
    writeGauge(text, "kvlease_holds", metrics.holds);
    writeGauge(text, "kvlease_pending_calls", metrics.pendingCalls);
    writeGauge(text, "kvlease_open_connections", metrics.openConnections);
    writeGauge(text, "kvlease_busy_connections", metrics.busyConnections);
    return text.str();
}
